"""What every source of frames provides."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.calibration import baseline_m
from ccn_vo_common.camera import Camera, StereoCamera
from ccn_vo_common.errors import InputError
from ccn_vo_common.frames import Calibration, Frame
from ccn_vo_common.input_settings import IntakeSettings
from ccn_vo_common.intake import Intake

_FRAMES_TO_SETTLE = 100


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

    @classmethod
    def from_poses(cls, stamps_ns: Array, world_from_camera: Array, forward: Array | None = None) -> "Truth":
        """With speed by central differences. `forward` is the vehicle's x axis in the camera's frame."""
        if len(stamps_ns) < 2:
            return cls(stamps_ns, world_from_camera, None)
        velocity = np.gradient(world_from_camera[:, :3, 3], (stamps_ns - stamps_ns[0]) * 1e-9, axis=0)
        heading = world_from_camera[:, :3, :3] @ ([0.0, 0.0, 1.0] if forward is None else forward)
        speed_mps = np.copysign(np.linalg.norm(velocity, axis=1), np.sum(velocity * heading, axis=1))
        return cls(stamps_ns, world_from_camera, speed_mps)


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
    warnings: tuple[str, ...] = ()
    left_from_right: Transform | None = None
    """From TF, for a pair whose calibration has no baseline."""
    intake_settings: IntakeSettings = field(default_factory=IntakeSettings)

    @property
    def camera(self) -> Camera:
        """The left camera of a recording that is `rectified`."""
        (fx, _, cx, _), (_, fy, cy, _) = self.left.p[:2].tolist()
        return Camera(self.left.width, self.left.height, fx, fy, cx, cy)

    @property
    def stereo(self) -> StereoCamera | None:
        """The pair of a recording that is `rectified`."""
        return None if self.right is None else StereoCamera(self.camera, baseline_m(self.left, self.right))

    def settled_intake(self) -> Intake:
        """An intake that has seen enough of the first frames to know the camera, or to refuse it."""
        intake = Intake(self.left, self.right, self.intake_settings, self.left_from_right)
        frame = None
        for frame in islice(self.frames(), _FRAMES_TO_SETTLE):
            intake.prepare(frame)
            if intake.confirmed:
                break
        if frame is None:
            raise InputError(f"{self.name} has no frames")
        return intake

    def rectified(self) -> "Recording":
        """The same drive as the cores take it: checked, and seen by pinholes without distortion."""
        intake = self.settled_intake()
        intake.keep_camera()
        left, right = Calibration.rectified(intake.camera, frame_id=self.left.frame_id), None
        if self.right and intake.stereo:
            right = Calibration.rectified(intake.camera, intake.stereo.baseline_m, self.right.frame_id)
        return replace(
            self,
            frames=lambda: map(intake.prepare, self.frames()),
            left=left,
            right=right,
            intake_settings=IntakeSettings(),
        )
