# Evidence for each range of speed along +x of header.frame_id.
std_msgs/Header header
float64[] bin_edges  # n + 1 rising edges, in m/s
float64[] values     # n values of at least zero; all equal means no evidence
