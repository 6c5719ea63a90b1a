"""What every source of frames provides."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.frames import Calibration, Frame


@dataclass(frozen=True)
class Truth:
    """Ground truth at its own stamps."""

    stamps_ns: Array
    world_from_camera: Array | None
    """(n, 4, 4) poses of the rectified left camera's optical frame."""
    speed_mps: Array | None
    """Signed forward speed of the vehicle."""
    has_orientation: bool = True
    """False where only the positions mean anything, as with GPS."""


@dataclass(frozen=True)
class Recording:
    name: str
    frames: Callable[[], Iterator[Frame]]
    """Streams the decoded frames from the start, each time it is called."""
    frame_count: int
    left: Calibration
    right: Calibration | None = None
    base_from_camera: Transform | None = None
    camera_height_m: float | None = None
    truth: Truth | None = None
    skipped: list[str] = field(default_factory=list)
    """What could not be read, a line each. It grows while frames stream."""
