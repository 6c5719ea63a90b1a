# How far the camera of header.frame_id is above the road, as measured up to header.stamp.
std_msgs/Header header
float64 height  # in m
