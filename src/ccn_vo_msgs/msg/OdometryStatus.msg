# What the odometry message of the same stamp rests on.
string TRACKING=tracking
string COASTING=coasting
string LOST=lost

std_msgs/Header header
string state
uint32 tracks         # points followed from the frame before
float64 speed         # along +x of the base frame, in m/s; NaN on the first frame
float64 compute_time  # in s, decoding excluded
