"""What a user may set of the odometry node, beyond the odometry itself."""

from dataclasses import dataclass

from ccn_vo_common.settings import Settings, setting


@dataclass(frozen=True)
class FrameSettings(Settings):
    odom_frame: str = setting("odom", "The frame of the pose that never jumps. The namespace prefixes it.")
    map_frame: str = setting("map", "The frame of the corrected pose. The namespace prefixes it.")
    publish_tf: bool = setting(True, "Whether to publish the poses on /tf.")
