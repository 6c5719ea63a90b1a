"""Pose from a stereo pair: the odometry alone."""

from ccn_vo.graph import ODOMETRY
from ccn_vo.ros.launching import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe(ODOMETRY)
