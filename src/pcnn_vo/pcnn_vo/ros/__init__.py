"""What the odometry node publishes."""
