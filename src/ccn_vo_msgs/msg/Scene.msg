# Where on a taught route the vehicle is.
std_msgs/Header header
string name         # empty where the place is unknown
float64 confidence  # from 0 to 1
float64 distance    # along the route, in m
