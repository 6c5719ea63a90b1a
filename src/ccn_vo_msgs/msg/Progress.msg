# How far a node has got, so that a player can wait for it. A refused message counts as dealt with.
string node
string[] known         # "calibration", "tf", and "NODE reads TOPIC" for each output's readers
string[] inputs        # topics
int64[] input_stamps   # of the last message dealt with on each, in ns; -1 before the first
string[] outputs
int64[] output_stamps  # of the last message published on each
