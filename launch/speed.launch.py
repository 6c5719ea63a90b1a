"""Speed from one camera: the network and the filter."""

from ccn_vo.graph import SPEED
from ccn_vo.ros.launching import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe(SPEED)
