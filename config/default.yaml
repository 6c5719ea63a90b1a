# The settings most often changed, at their defaults. docs/settings.md lists them all.
# Pass a copy as config:=FILE to a launch file, or as --config FILE to ccn-vo.
/**:
  ros__parameters:
    threads: 1

/**/speed_cnn:
  ros__parameters:
    camera_height: 0.0  # Metres above the road. 0.0 takes it from TF, or from stereo.
    min_speed: -5.0
    max_speed: 40.0
    bins: 90
    device: cpu

/**/ccn_filter:
  ros__parameters:
    motion_model: true

/**/pcnn_vo:
  ros__parameters:
    detector: surf  # pcnn does without SURF, which is patented in some countries.
    route: ""  # A file from `ccn-vo teach`.
