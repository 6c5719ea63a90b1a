"""The player, the launch actions and the demo: the parts of this package that need ROS."""
