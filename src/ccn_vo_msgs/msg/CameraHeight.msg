# How far the left camera is above the road, as measured up to header.stamp.
std_msgs/Header header
float64 height  # in m
