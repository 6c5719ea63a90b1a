"""What a run gives: frame by frame as it goes, and as arrays once it is done."""

from dataclasses import dataclass, field

from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.speed import Histogram
from pcnn_vo.result import Scene

SPEEDS = ("speed_cnn", "speed_filtered", "speed_odometry")


@dataclass(frozen=True)
class FrameResult:
    """Speeds are in m/s and lengths in metres. None is unknown."""

    stamp_ns: int
    state: str = ""
    """Empty with one camera."""
    map_from_camera: Transform | None = None
    odom_from_camera: Transform | None = None
    """Never corrected."""
    position_stddev: float | None = None
    speed_odometry: float | None = None
    speed_cnn: float | None = None
    speed_filtered: float | None = None
    speed_filtered_stddev: float | None = None
    speed_stale: bool | None = None
    histogram: Histogram | None = None
    filtered_histogram: Histogram | None = None
    scene: Scene | None = None
    camera_height_m: float | None = None
    """As given, or else as measured."""
    milliseconds: dict[str, float] = field(default_factory=dict)
    """Compute time of `odometry`, `speed_cnn` and `filter`."""
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Run:
    stamps_ns: Array | None
    """None for a KITTI pose file, whose rows are matched by their order."""
    poses: Array | None
    columns: dict[str, Array] = field(default_factory=dict)
    """The columns of frames.csv. Unknown numbers are NaN."""
