# KITTI's car, for bags that do not say how high the camera is, such as one camera from kitti2bag.
/**/speed_cnn:
  ros__parameters:
    camera_height: 1.65
