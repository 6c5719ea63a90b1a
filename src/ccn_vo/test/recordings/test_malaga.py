"""The Málaga layout, on a rendered drive."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from ccn_vo.recordings import open_recording
from ccn_vo_common.alignment import measure_alignment
from ccn_vo_common.errors import InputError


@pytest.fixture
def extract(tmp_path):
    return tmp_path / "malaga-urban-dataset-extract-07"


def test_rectified_images_with_gps(drive, write_malaga, extract, same_images):
    recording = open_recording(write_malaga(drive, extract))
    same_images(recording, within=2)
    assert recording.rectified().stereo == drive.stereo
    truth = recording.truth
    assert truth.stamps_ns[0] == next(recording.frames()).stamp_ns and not truth.has_orientation
    np.testing.assert_allclose(truth.speed_mps, drive.truth.speed_mps, atol=1e-5)
    np.testing.assert_allclose(truth.world_from_camera[:, :3, 3], drive.truth.world_from_camera[:, :3, 3], atol=1e-5)


def test_raw_images_are_rectified(drive, frames, write_malaga, extract):
    short = replace(drive, frames=lambda: iter(frames[:2]))
    write_malaga(short, extract, raw=True)
    unrectified = next(open_recording(extract).frames())
    assert measure_alignment(unrectified.left, unrectified.right).row_error_px > 4
    write_malaga(short, extract)
    assert not open_recording(extract).left.d.any()
    frame = next(open_recording(extract / "Images").rectified().frames())
    assert measure_alignment(frame.left, frame.right).row_error_px < 0.3


def test_the_real_calibration_file(drive, write_malaga, extract, real_data):
    (write_malaga(drive, extract) / f"{extract.name}_rectified_620x188_Images").rename(extract / "Images")
    shutil.copy(real_data / "malaga" / "camera_params_raw_1024x768.txt", extract)
    recording = open_recording(extract)
    assert (recording.left.k[0, 0], recording.right.d[0]) == (837.619011, -0.3508059)
    assert recording.stereo.baseline_m == pytest.approx(0.119471, abs=1e-5)
    assert (recording.left.r.T @ recording.right.r)[1, 0] == pytest.approx(6.375e-3, abs=2e-6)


def test_a_missing_calibration_is_named(drive, write_malaga, extract):
    next(write_malaga(drive, extract).glob("camera_params*")).unlink()
    with pytest.raises(InputError, match="no calibration file"):
        open_recording(extract)
