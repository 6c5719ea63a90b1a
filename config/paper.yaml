# The set-up of "Robust Filtering based on Complex Cell Networks from the Visual Cortex", as printed.
/**/speed_cnn:
  ros__parameters:
    bins: 16
    min_speed: 0.0
    max_speed: 16.0

/**/ccn_filter:
  ros__parameters:
    motion_model: false
    excitation_gain: 0.998
    inhibition_gain: 0.621
    tracking_gain: 80.0
    tracking_rate: 800.0
    # The paper does not state its time step. This is one time unit for each KITTI frame.
    time_scale_s: 0.1
