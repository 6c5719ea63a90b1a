/**:
  ros__parameters:
    threads: 1
