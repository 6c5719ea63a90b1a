"""The check of a pair's rows must let all good footage through."""

from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
import pytest

from ccn_vo.recordings import open_recording
from ccn_vo.render import DriveSpec, render_drive
from ccn_vo_common import intake as intake_module
from ccn_vo_common.errors import InputError
from ccn_vo_common.intake import Intake

RNG = np.random.default_rng(0)
SPOILERS = {
    "black": np.zeros_like,
    "white": lambda image: np.full_like(image, 255),
    "noise": lambda image: RNG.integers(0, 256, image.shape, np.uint8),
    "dark": lambda image: (image / 40 + RNG.uniform(0, 3, image.shape)).astype(np.uint8),
    "blurred": lambda image: cv2.GaussianBlur(image, (0, 0), 9),
    "dim": lambda image: image // 2,
}


def doubts(recording, frames):
    intake = Intake(recording.left, recording.right)
    return [(intake.prepare(frame), intake.in_doubt)[1] for frame in frames], intake.confirmed


@pytest.mark.parametrize("both", [False, True])
@pytest.mark.parametrize("name", SPOILERS)
def test_a_spoilt_start_raises_no_doubt(drive, frames, name, both):
    spoil = SPOILERS[name]
    start = [replace(f, left=spoil(f.left) if both else f.left, right=spoil(f.right)) for f in frames[:5]]
    assert doubts(drive, start + frames[5:]) == ([False] * 8, True)


def test_a_tiny_baseline_raises_no_doubt(drive):
    tiny = render_drive(DriveSpec(duration_s=0.3, camera=drive.camera, baseline_m=0.01))
    assert doubts(tiny, list(tiny.frames())[:3]) == ([False] * 3, True)


def test_a_late_right_stream_is_not_blamed_on_the_calibration(drive, frames):
    pitching = [
        replace(f, left=np.roll(f.left, 4 * i, axis=0), right=np.roll(f.right, 4 * i, axis=0))
        for i, f in enumerate(frames)
    ]
    late = [replace(frame, right=before.right) for before, frame in pairwise(pitching)]
    assert doubts(drive, late) == ([True] * 2 + [False] * 5, True)


def test_a_confirmed_pair_is_not_examined_again(drive, frames, monkeypatch):
    intake = Intake(drive.left, drive.right)
    intake.prepare(frames[0])
    monkeypatch.delattr(intake_module, "measure_alignment")
    assert np.shares_memory(intake.prepare(frames[1]).left, frames[1].left)


def test_a_refused_rig_recovers_once_it_is_mended(drive, frames):
    intake, swapped = Intake(drive.left, drive.right), replace(frames[0], left=frames[0].right, right=frames[0].left)
    with pytest.raises(InputError, match="swapped"):
        for _ in range(3):
            intake.prepare(swapped)
    intake.prepare(frames[0])
    assert intake.confirmed and not intake.in_doubt


def test_real_footage_passes_and_its_faults_do_not(real_data):
    recording = open_recording(real_data / "kitti_odometry" / "sequences" / "03")
    frames = [frame for frame, _ in zip(recording.frames(), range(3), strict=False)]
    assert doubts(recording, frames) == ([False] * 3, True)
    with pytest.raises(InputError, match="cameras are swapped"):
        doubts(recording, [replace(f, left=f.right, right=f.left) for f in frames])
    with pytest.raises(InputError, match="calibration"):
        doubts(recording, [replace(f, right=np.roll(f.right, 5, axis=0)) for f in frames])
