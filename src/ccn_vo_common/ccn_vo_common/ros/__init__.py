"""What the nodes share. Nothing outside the `ros` packages and `node` modules imports ROS."""
