"""An extract of the Málaga Urban dataset: raw or rectified images, MRPT calibration files and GPS."""

import configparser
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from ccn_vo.recordings.cameras import named
from ccn_vo.recordings.folders import IMAGE_SUFFIXES, listing, stream_of
from ccn_vo.recordings.recording import Recording, Truth
from ccn_vo.recordings.settings import RecordingSettings
from ccn_vo.recordings.text import Entries, numbers, parse_lines, read_text, seconds_as_ns
from ccn_vo_common.arrays import Array
from ccn_vo_common.calibration import as_pair, completed
from ccn_vo_common.errors import InputError
from ccn_vo_common.frames import Calibration
from ccn_vo_common.geometry import rigid, rotation_from_quaternion

KNOT_MPS = 1852 / 3600

_IMAGE = re.compile(r"img_CAMERA1_(1?[0-9]{1,9}\.[0-9]+)_(left|right)", re.IGNORECASE)


def matches(path: Path) -> bool:
    return any(map(_holds_images, [path, *listing(path, ["images"])]))


def read(path: Path, settings: RecordingSettings) -> Recording:
    extract = path.parent if _holds_images(path) else path
    folder = path if path != extract else _choose_folder(extract, settings.left_image)
    files: dict[str, list[tuple[int, Path]]] = {"left": [], "right": []}
    for file in listing(folder, IMAGE_SUFFIXES):
        if name := _IMAGE.fullmatch(file.stem):
            files[name[2].lower()].append((seconds_as_ns(name[1]), file))
    if not files["left"]:
        raise InputError(f"{folder} has no left images")
    sides = [sorted(side) for side in files.values() if side][: 1 if settings.right_image == "none" else 2]
    if (calibration := _calibration_file(folder)) is None:
        raise InputError(f"{extract} has no calibration file camera_params_*.txt for {folder.name}")

    skipped: list[str] = []
    cameras = _cameras(calibration, rectified=_is_rectified(folder))[: len(sides)]
    recording = stream_of(sides, settings.pair_within_ms, skipped).recording(extract.name, cameras)
    return replace(recording, truth=_truth(extract, skipped))


def _holds_images(folder: Path) -> bool:
    return any(_IMAGE.fullmatch(file.stem) for file in listing(folder, IMAGE_SUFFIXES))


def _is_rectified(path: Path) -> bool:
    return "rectified" in path.name.lower()


def _choose_folder(extract: Path, wanted: str) -> Path:
    """The smallest rectified images that have a calibration, else the raw ones."""
    folders = list(filter(_holds_images, listing(extract, ["images"])))
    if wanted:
        return extract / named(wanted, [folder.name for folder in folders], "--left-image")
    return min(folders, key=lambda folder: (_calibration_file(folder) is None, not _is_rectified(folder)))


def _calibration_file(folder: Path) -> Path | None:
    size = "".join(re.findall(r"[0-9]+x[0-9]+", folder.name.lower())[-1:])
    for path in [*listing(folder.parent, [".txt"]), *listing(folder, [".txt"])]:
        name = path.name.lower()
        if name.startswith("camera_params") and size in name and _is_rectified(path) == _is_rectified(folder):
            return path
    return None


def _cameras(path: Path, rectified: bool) -> tuple[Calibration, Calibration]:
    ini = configparser.ConfigParser(comment_prefixes=("#", ";", "//"), interpolation=None, strict=False)
    try:
        ini.read_file(line.partition("//")[0].strip() for line in read_text(path).splitlines())
    except configparser.Error as error:
        raise InputError(f"{path} is not a calibration: {' '.join(error.message.split())[:160]}") from None
    entries = Entries(
        path,
        (
            (f"{re.sub('^CAMERA_(PARAMS_)?', '', section.upper())}.{name}", value)
            for section in ini.sections()
            for name, value in ini[section].items()
        ),
    )
    x, y, z, w, *axis = entries.array("LEFT2RIGHT_POSE.pose_quaternion", 7)
    if not 0.9 < np.linalg.norm([w, *axis]) < 1.1:
        raise InputError(f"{path}: pose_quaternion of the calibration is not a rotation")
    left_from_right = rigid(rotation_from_quaternion([*axis, w]), [x, y, z])
    if rectified:
        left_from_right = rigid(np.eye(3), [np.copysign(np.linalg.norm([x, y, z]), x), 0.0, 0.0])
    return as_pair(_camera(entries, "LEFT", rectified), _camera(entries, "RIGHT", rectified), left_from_right)


def _camera(entries: Entries, side: str, rectified: bool) -> Calibration:
    fx, fy, cx, cy = (entries.array(f"{side}.{name}", 1)[0] for name in ("fx", "fy", "cx", "cy"))
    width, height = entries.array(f"{side}.resolution", 2).astype(int).tolist()
    k = np.array([[fx, 0.0, cx], [0.0, fy, cy], [0.0, 0.0, 1.0]])
    d = np.zeros(5) if rectified else entries.array(f"{side}.dist", 5)
    return completed(Calibration(width, height, k, np.zeros((3, 4)), d))


def _truth(extract: Path, skipped: list[str]) -> Truth | None:
    if not (paths := listing(extract, ["_gps.txt"])):
        return None
    try:
        rows = parse_lines(paths[0], _gps_row, "a GPS row of at least 11 numbers")
    except InputError as error:
        skipped.append(f"the ground truth: {error}")
        return None
    if not (fixes := {stamp_ns: values for stamp_ns, values in filter(None, rows) if values[4] > 0}):
        return None
    stamps_ns = sorted(fixes)
    poses = np.array([rigid(np.eye(3), fixes[stamp_ns][8:11]) for stamp_ns in stamps_ns])
    speed_mps = np.array([fixes[stamp_ns][6] * KNOT_MPS for stamp_ns in stamps_ns])
    return Truth(np.array(stamps_ns), poses, speed_mps, has_orientation=False)


def _gps_row(line: str) -> tuple[int, Array] | None:
    """None for the header."""
    return None if line[0].isalpha() else (seconds_as_ns(line.split()[0]), numbers(line, 11, more=True))
