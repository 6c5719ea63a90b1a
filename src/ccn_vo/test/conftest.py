"""Writers that put a rendered drive into the layouts of real cameras and datasets."""

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation


def through_lens(image, camera, k, d, r, fisheye=False):
    """What a lens with K and D, turned by R⁻¹, makes of the view that the pinhole `camera` has."""
    pixels = np.dstack(np.meshgrid(np.arange(camera.width), np.arange(camera.height))).reshape(-1, 1, 2).astype(float)
    undistort = cv2.fisheye.undistortPoints if fisheye else cv2.undistortPoints
    source = undistort(pixels, k, np.asarray(d, float), R=r, P=camera.matrix).astype(np.float32)
    return cv2.remap(image, source.reshape(camera.height, camera.width, 2), None, cv2.INTER_CUBIC)


def write_malaga(recording, folder, raw=False):
    """A rendered stereo drive as an extract of the Málaga Urban dataset, rectified or as its lenses would see it."""
    camera, baseline_m, start_s = recording.camera, recording.stereo.baseline_m, 1261230000
    size = f"{camera.width}x{camera.height}"
    images = folder / ("Images" if raw else f"{folder.name}_rectified_{size}_Images")
    images.mkdir(parents=True)
    k = camera.matrix * [[1.15, 1, 1], [1, 1.15, 1], [1, 1, 1]] if raw else camera.matrix
    d = [-0.2 * raw, 0.08 * raw, 0, 0, 0]
    turn = Rotation.from_rotvec(np.array([0.015, -0.003, 0.006]) * raw)
    first_ns = next(recording.frames()).stamp_ns
    for frame in recording.frames():
        stamp = f"{start_s + (frame.stamp_ns - first_ns) * 1e-9:.6f}"
        for side, image, r in (("left", frame.left, np.eye(3)), ("right", frame.right, turn.as_matrix())):
            seen = through_lens(image, camera, k, d, r) if raw else image
            cv2.imwrite(str(images / f"img_CAMERA1_{stamp}_{side}.jpg"), cv2.cvtColor(seen, cv2.COLOR_GRAY2BGR))

    prefix = "CAMERA_PARAMS" if raw else "CAMERA"
    lens = (
        f"resolution = [{camera.width} {camera.height}]\ncx = {k[0, 2]}  // +/- 0.011\ncy = {k[1, 2]}\n"
        f"fx = {k[0, 0]}\nfy = {k[1, 1]}\ndist = [{' '.join(map(str, d))}]    // The order is: [K1 K2 T1 T2 K3]\n"
    )
    pose = " ".join(map(str, [baseline_m, 0, 0, *np.roll(turn.as_quat(), 1)]))
    (folder / f"camera_params_{'raw' if raw else 'rectified_a=0'}_{size}.txt").write_text(
        f"# Stereo camera calibration report\n[{prefix}_LEFT]\n{lens}\n[{prefix}_RIGHT]\n{lens}\n"
        f"[{prefix}_LEFT2RIGHT_POSE]\npose_quaternion = [{pose}]\n"
    )
    truth = recording.truth
    rows = [
        [start_s + (stamp_ns - first_ns) * 1e-9, 0.64, -0.078, 40, 1, 9, speed * 3600 / 1852, 0, *pose[:3, 3], 0, 0]
        for stamp_ns, pose, speed in zip(truth.stamps_ns, truth.world_from_camera, truth.speed_mps, strict=True)
    ]
    header = "Time Lat Lon Alt fix #sats speed dir Local_X Local_Y Local_Z rawlog_ID Geocen_X"
    np.savetxt(folder / f"{folder.name}_all-sensors_GPS.txt", rows, "%.6f", header=header, comments="% ")
    return folder


@pytest.fixture(name="through_lens", scope="session")
def through_lens_fixture():
    return through_lens


@pytest.fixture(name="write_malaga", scope="session")
def write_malaga_fixture():
    return write_malaga
