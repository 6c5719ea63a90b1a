"""Pictures and calibration as they arrive from a camera or a recording, before rectification."""

from dataclasses import dataclass, field

import numpy as np

from ccn_vo_common.arrays import Array, Gray
from ccn_vo_common.camera import Camera


@dataclass(frozen=True, eq=False)
class Calibration:
    """The content of a `sensor_msgs/CameraInfo`."""

    width: int
    height: int
    k: Array
    p: Array
    d: Array = field(default_factory=lambda: np.zeros(5))
    r: Array = field(default_factory=lambda: np.eye(3))
    distortion_model: str = "plumb_bob"
    binning: tuple[int, int] = (1, 1)
    roi: tuple[int, int, int, int] = (0, 0, 0, 0)
    """x, y, width and height; all zero for the whole sensor."""
    frame_id: str = ""
    already_rectified: bool = False
    """The images are believed to follow P, whatever K, D and R say of the lens."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Calibration) and all(
            np.array_equal(value, vars(other)[name]) for name, value in vars(self).items()
        )

    @classmethod
    def rectified(cls, camera: Camera, offset_m: float = 0.0, frame_id: str = "") -> "Calibration":
        """A camera without distortion, `offset_m` to the right of the rig's left camera."""
        p = np.c_[camera.matrix, [-camera.fx * offset_m, 0.0, 0.0]]
        return cls(camera.width, camera.height, camera.matrix, p, frame_id=frame_id)


@dataclass(frozen=True)
class Frame:
    """What the cameras saw at one instant. A side that is missing is None."""

    stamp_ns: int
    left: Gray | None
    right: Gray | None
    restart: bool = False
    """The clock went back before this frame: what follows is a new run."""
