"""Other rigs and other trouble for the speed benchmark. Training saw none of these streets."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from ccn_vo.recordings.recording import Recording
from ccn_vo.render import DriveSpec, pinhole, render_drive
from ccn_vo_common.camera import Camera
from ccn_vo_common.frames import Calibration, Frame
from speed_cnn.training.variations import reprojected

RIGS = (
    # Camera, height in m, degrees down, frames a second. The focal lengths are KITTI's 720 px, and that ±30 %.
    (pinhole(640, 480, 504.0), 0.8, 10.0, 10.0),
    (pinhole(640, 480, 504.0), 2.2, -10.0, 30.0),
    (pinhole(640, 480, 936.0), 1.2, -10.0, 20.0),
    (pinhole(640, 480, 936.0), 2.2, 10.0, 10.0),
    (pinhole(1024, 768, 720.0), 1.4, 0.0, 20.0),
    (pinhole(1920, 1080, 504.0), 1.65, -5.0, 15.0),
    (pinhole(1920, 1080, 936.0), 0.8, 5.0, 30.0),
    (pinhole(1920, 1080, 936.0), 0.8, -10.0, 10.0),
    (pinhole(640, 480, 936.0), 2.2, -10.0, 30.0),
)
LENSES = (
    # Camera, degrees down
    (pinhole(640, 480, 504.0), 10.0),
    (pinhole(640, 480, 504.0), -10.0),
    (pinhole(640, 480, 936.0), -7.0),
    (pinhole(1920, 1080, 936.0), 10.0),
)
_MONO = DriveSpec(baseline_m=None, duration_s=6.0)
TROUBLE = {
    "Truck crosses, standing": replace(_MONO, seed=21, speed_mps=0.0, truck_at_s=3.0),
    "Truck crosses, at 8 m/s": replace(_MONO, seed=22, speed_mps=8.0, truck_at_s=3.0),
    "Truck crosses, at 3 m/s": replace(_MONO, seed=23, speed_mps=3.0, truck_at_s=3.0),
    "Stopping in a queue": replace(_MONO, seed=24, speed_mps=((0, 6.0), (4, 0.0)), lead_gap_m=4.0, traffic=6.0),
    "Stopping in a jam": replace(
        _MONO, seed=28, speed_mps=((0, 3.0), (4, 0.0)), lane_m=3.0, jam_mps=(2.0, 1.0), lead_gap_m=4.0
    ),
    "Bonnet and mast in view": replace(_MONO, seed=25, bonnet=True),
    "Camera faces back": replace(_MONO, seed=26, facing_back=True),
    "Reversing": replace(_MONO, seed=27, start_m=60.0, speed_mps=((0, 0.0), (4, -4.5))),
}


def rig_drive(rig: int, fast: bool, duration_s: float) -> Recording:
    """In town, or on a highway at 30 to 39 m/s. The estimator is told the height, but not the pitch."""
    camera, height_m, pitch_deg, rate_hz = RIGS[rig]
    spec = replace(_MONO, seed=rig + 1, duration_s=duration_s, camera=camera, height_m=height_m)
    spec = replace(spec, pitch_deg=pitch_deg, rate_hz=rate_hz)
    if fast:
        spec = replace(spec, route="highway", speed_mps=((0.0, 30.0), (6.0, 39.0)))
    return replace(render_drive(spec), base_from_camera=None)


def through_lens(recording: Recording, camera: Camera, pitch_deg: float) -> Recording:
    turn = cv2.Rodrigues(np.radians([pitch_deg, 0.0, 0.0]))[0]

    def frames() -> Iterator[Frame]:
        for frame in recording.frames():
            yield replace(frame, left=reprojected(np.asarray(frame.left), recording.camera, camera, turn))

    return replace(recording, frames=frames, left=Calibration.rectified(camera), base_from_camera=None)


def with_drops(recording: Recording, share: float) -> Recording:
    kept = np.random.default_rng(0).random(recording.frame_count) >= share
    return replace(recording, frames=lambda: (f for f, keep in zip(recording.frames(), kept, strict=False) if keep))
