# The Málaga Urban car. Its camera's height is left to stereo, which measures it from the road.
/**/speed_cnn:
  ros__parameters:
    camera_height: 0.0
