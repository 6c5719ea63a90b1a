# How far a node has got, so that a player can wait for it. A refused message counts as dealt with.
string node
string[] known         # "calibration", "mount", and the nodes that were found to read the outputs
string[] inputs        # topics
int64[] input_stamps   # of the last message dealt with on each, in ns; -1 before the first
string[] outputs
int64[] output_stamps  # of the last message published on each
