"""What a user may set of the odometry."""

from dataclasses import dataclass

from ccn_vo_common.settings import Settings, setting


@dataclass(frozen=True)
class OdometrySettings(Settings):
    detector: str = setting(
        "surf", "Keypoints from SURF's fast Hessian, or from the O-PCNN's own pulses.", choices=("surf", "pcnn")
    )
    descriptor: str = setting(
        "pcnn", "What decides the matches: the O-PCNN, or SURF as the baseline.", choices=("pcnn", "surf")
    )
    keypoints: int = setting(700, "About how many keypoints each frame gives.", bounds=(200, 8000))
    lost_after_s: float = setting(
        3.0, "How long the odometry coasts before it says that it is lost.", unit="s", bounds=(0.0, 3600.0)
    )
    route: str = setting("", "A route file from `ccn-vo teach`, on which to name scenes and find the pose.")
    close_loops: bool = setting(True, "Correct the map and the path when a place of this run is seen again.")
    place_memory_mb: int = setting(
        32, "Memory for the places of this run. The oldest are forgotten first.", unit="MB", bounds=(1, 4096)
    )
    route_memory_mb: int = setting(128, "The largest route that is taught or loaded.", unit="MB", bounds=(1, 4096))
