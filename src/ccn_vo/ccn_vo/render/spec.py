"""Everything that can be chosen about a rendered drive."""

from dataclasses import dataclass
from typing import Literal

from ccn_vo_common.camera import Camera


def pinhole(width: int, height: int, focal_px: float) -> Camera:
    """A camera whose axis passes through the middle of the image."""
    return Camera(width, height, focal_px, focal_px, (width - 1) / 2, (height - 1) / 2)


KITTI_CAMERA = pinhole(1242, 375, 720.0)
"""About the size and lens of KITTI's cameras."""


@dataclass(frozen=True)
class DriveSpec:
    """The street depends on `seed`, `route`, `loop_m` and `repeating` alone, so it can be driven again differently."""

    seed: int = 0
    route: Literal["town", "highway", "straight", "loop"] = "town"
    """Corners and bends; wide bends only; neither; or round one block."""
    loop_m: float = 1000.0
    repeating: bool = False
    """Every house, lamp and slab of road is a copy of the one before."""

    duration_s: float = 10.0
    length_m: float | None = None
    """Ends the drive after this distance, in place of `duration_s`."""
    start_m: float = 0.0
    speed_mps: float | tuple[tuple[float, float], ...] | None = None
    """Constant, or linear between (seconds, m/s) knots. None drives as in town: slow in corners, with stops."""
    lane_m: float = 0.0
    """To the left of the usual lane; the next lane is at 3 m."""
    sway: float = 1.0
    """Scales the body's pitch, roll and bounce."""

    camera: Camera = KITTI_CAMERA
    baseline_m: float | None = 0.54
    """None for one camera."""
    height_m: float = 1.65
    pitch_deg: float = 0.0
    """Positive looks down."""
    facing_back: bool = False
    rate_hz: float = 10.0

    traffic: float = 1.0
    """Moving vehicles per 100 m of each other lane."""
    jam_mps: tuple[float, float] | None = None
    """Speeds of a queue of cars and lorries on each side, in place of the usual traffic. It fits at `lane_m=3`."""
    lead_gap_m: float | None = None
    """A car ahead drives as we do, and stands this far off when we stand."""
    truck_at_s: float | None = None
    """When a truck crosses just ahead."""
    bonnet: bool = False
    """A bonnet and a mast, fixed to the vehicle, stay in view."""

    light: int = 0
    """Picks the sun's direction, the brightness and the camera's response curve."""
    exposure: float = 0.1
    """How far the gain wanders, as a natural logarithm."""
    flicker: float = 0.0
    """Standard deviation of the gain's jumps from frame to frame, as a natural logarithm."""
    noise: float = 1.5
    """Standard deviation in grey levels."""


def hard_kilometre(seed: int) -> DriveSpec:
    """Dense traffic, a noisy sensor and an exposure that hunts."""
    return DriveSpec(seed=seed, length_m=1000.0, traffic=4.0, noise=8.0, exposure=0.5, flicker=0.1)
