# ARGS are launch arguments. Recordings in the folder DATA appear under /data.
x-on-the-host: &on-the-host
  # DDS finds its peers over the network, and hands them images through shared memory.
  network_mode: host
  ipc: host
  stop_signal: SIGINT

services:
  pipeline:
    <<: *on-the-host
    build: {context: .., dockerfile: docker/Dockerfile, target: pipeline}
    command: ros2 launch ccn_vo pipeline.launch.py ${ARGS-source:=demo loop:=true}
    environment:
      ROS_DOMAIN_ID: ${ROS_DOMAIN_ID:-0}
    volumes:
      - kernels:/kernels
      - ${DATA:-.}:/data:ro

  rviz:
    <<: *on-the-host
    build: {context: .., dockerfile: docker/Dockerfile, target: rviz}
    environment:
      DISPLAY: ${DISPLAY:-:0}
      ROS_DOMAIN_ID: ${ROS_DOMAIN_ID:-0}
    volumes:
      - /tmp/.X11-unix:/tmp/.X11-unix:ro

volumes:
  kernels:
