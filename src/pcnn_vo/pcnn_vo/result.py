"""What the odometry knows after a frame."""

from dataclasses import dataclass
from typing import Literal

from ccn_vo_common.arrays import Array, Transform

State = Literal["tracking", "coasting", "lost"]


@dataclass(frozen=True)
class Scene:
    name: str
    """Empty where the place is unknown."""
    confidence: float
    distance_m: float
    """Along the route."""


@dataclass(frozen=True)
class LivePose:
    """Known as soon as a frame's motion is. Poses are the left camera's optical frame.

    Six-vectors and their covariances hold translation and then rotation, in the current camera frame.
    """

    stamp_s: float
    odom_from_camera: Transform
    odom_covariance: Array
    velocity: Array
    """The motion since the previous frame, divided by the time that it took."""
    velocity_covariance: Array


@dataclass(frozen=True)
class OdometryResult(LivePose):
    state: State
    map_from_odom: Transform
    map_covariance: Array
    speed_mps: float | None
    """Signed, along the vehicle's x axis. None until a motion has been measured."""
    tracks: Array
    """(n, 4): each accepted match's earlier pixel, then its current one."""
    landmarks: Array
    """(n, 3) in the camera frame."""
    camera_height_m: float | None
    scene: Scene | None
    warnings: tuple[str, ...]

    @property
    def map_from_camera(self) -> Transform:
        return self.map_from_odom @ self.odom_from_camera
