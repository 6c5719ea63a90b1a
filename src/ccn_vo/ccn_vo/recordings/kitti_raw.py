"""KITTI's raw layout: a `_sync` or `_extract` drive with `image_00..03` and `oxts`, below the day's calibration."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from ccn_vo.recordings import kitti
from ccn_vo.recordings.folders import child, listing, numbered, stamped, stream_of
from ccn_vo.recordings.recording import Recording, Truth
from ccn_vo.recordings.settings import RecordingSettings
from ccn_vo.recordings.text import Entries, date_as_ns, numbers, parse_by_line, parse_lines
from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.calibration import completed
from ccn_vo_common.errors import InputError
from ccn_vo_common.frames import Calibration
from ccn_vo_common.geometry import invert, rigid, rotation_from_angles

_CAMERA = re.compile(r"image_0[0-3]")
_EARTH_RADIUS_M = 6378137.0


def matches(path: Path) -> bool:
    return any(_CAMERA.fullmatch(each.name) for each in [path.parent, path, *listing(path)])


def read(path: Path, settings: RecordingSettings) -> Recording:
    drive = next((each.parent for each in (path, path.parent) if _CAMERA.fullmatch(each.name)), path)
    present = [folder for folder in listing(drive) if _CAMERA.fullmatch(folder.name) and numbered(folder / "data")]
    if not present:
        raise InputError(f"{drive} has no images in its image_00 to image_03 folders")
    folders = kitti.chosen_cameras(path, drive, present, settings)
    entries = Entries(_calibration_file(drive, "calib_cam_to_cam.txt"))

    skipped: list[str] = []
    sides = [stamped(numbered(folder / "data"), _stamps(folder), skipped) for folder in folders]
    stream = stream_of(sides, kitti.PAIR_WITHIN_MS, skipped)
    size = stream.image_size()
    cameras = [_calibration(entries, folder.name[-2:], size) for folder in folders]
    imu_from_camera = truth = None
    if (drive / "oxts").is_dir() or _calibration_file(drive, "calib_imu_to_velo.txt").exists():
        try:
            imu_from_camera = _imu_from_reference(drive, entries) @ kitti.reference_from_camera(cameras[0].p)
            truth = _truth(drive / "oxts", imu_from_camera, skipped) if (drive / "oxts").is_dir() else None
        except InputError as error:
            skipped.append(f"the ground truth: {error}")
    return replace(
        stream.recording(drive.name, cameras),
        base_from_camera=imu_from_camera,
        camera_height_m=kitti.camera_height_m(cameras[0].p),
        truth=truth,
    )


def _calibration_file(drive: Path, name: str) -> Path:
    return child(drive, name) if child(drive, name).exists() else child(drive.parent, name)


def _stamps(folder: Path) -> dict[int, int]:
    return parse_by_line(child(folder, "timestamps.txt"), date_as_ns, "a time like 2011-09-26 13:02:25.967")


def _calibration(entries: Entries, camera: str, size: tuple[int, int]) -> Calibration:
    """The size of the images tells whether they are the rectified ones."""
    p = entries.array(f"P_rect_{camera}", 3, 4)
    width, height = entries.array(f"S_rect_{camera}", 2).astype(int).tolist()
    if size == (width, height) or f"S_{camera}" not in entries or size != tuple(entries.array(f"S_{camera}", 2)):
        return completed(Calibration(width, height, p[:, :3], p))
    k, d, r = (
        entries.array(f"K_{camera}", 3, 3),
        entries.array(f"D_{camera}", 5),
        entries.array(f"R_rect_{camera}", 3, 3),
    )
    return completed(Calibration(*size, k, p, d, r))


def _imu_from_reference(drive: Path, cameras: Entries) -> Transform:
    links = (Entries(_calibration_file(drive, f"calib_{link}.txt")) for link in ("velo_to_cam", "imu_to_velo"))
    camera_from_lidar, lidar_from_imu = (rigid(link.array("R", 3, 3), link.array("T", 3)) for link in links)
    return invert(rigid(cameras.array("R_rect_00", 3, 3)) @ camera_from_lidar @ lidar_from_imu)


def _truth(folder: Path, imu_from_camera: Transform, skipped: list[str]) -> Truth:
    packets = {}
    for stamp_ns, path in stamped(numbered(folder / "data", [".txt"]), _stamps(folder), skipped):
        try:
            packets[stamp_ns] = parse_lines(path, lambda line: numbers(line, 9, more=True), "an OXTS packet")[0]
        except InputError as error:
            skipped.append(str(error))
    if not packets:
        raise InputError(f"{folder} has no packets")
    stamps_ns = np.array(sorted(packets))
    rows = np.array([packets[stamp_ns] for stamp_ns in stamps_ns])
    return Truth(stamps_ns, _world_from_imu(rows) @ imu_from_camera, speed_mps=rows[:, 8])


def _world_from_imu(packets: Array) -> Array:
    """East, north and up from the first packet, by the Mercator projection of KITTI's development kit."""
    latitude, longitude = np.radians(packets[:, :2].T)
    scale = _EARTH_RADIUS_M * np.cos(latitude[0])
    positions = np.c_[scale * longitude, scale * np.arcsinh(np.tan(latitude)), packets[:, 2]]
    rows = zip(packets[:, 3:6], positions - positions[0], strict=True)
    return np.array([rigid(rotation_from_angles(*angles), position) for angles, position in rows])
