"""Speed and pose: all three nodes."""

from ccn_vo.graph import PIPELINE
from ccn_vo.ros.launching import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe(PIPELINE)
