"""Examples from labelled frames, and the loop that learns from them."""
