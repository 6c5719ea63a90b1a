"""Stereo odometry and place recognition on SURF and a pulse-coupled network."""
