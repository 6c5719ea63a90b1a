"""Videos, or folders of images, with a camera_info YAML for each camera."""

import re
from collections import defaultdict
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise
from pathlib import Path

from ccn_vo.recordings import video
from ccn_vo.recordings.camera_yaml import read_camera_yaml
from ccn_vo.recordings.cameras import choose_cameras
from ccn_vo.recordings.folders import IMAGE_SUFFIXES, listing, stream_of
from ccn_vo.recordings.recording import Recording
from ccn_vo.recordings.settings import RecordingSettings
from ccn_vo.recordings.stream import Stream, interleaved
from ccn_vo.recordings.text import parse_lines, seconds_as_ns
from ccn_vo_common.errors import InputError

_LAST_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)?(?=[^0-9]*$)")
_YAML = (".yaml", ".yml")


def matches(path: Path) -> bool:
    return _is_video(path) or bool(_sources(path))


def read(path: Path, settings: RecordingSettings) -> Recording:
    folder = path.parent if path.is_file() else path
    sources = _sources(folder)
    if path.is_file():
        sources = {name: files for name, files in sources.items() if _is_video(files[0])}
        settings = replace(settings, left_image=path.name)
    names = choose_cameras(list(sources), settings)
    sides = [sources[name] for name in names]
    cameras = [
        read_camera_yaml(file, name)
        for file, name in zip(_calibration_files(folder, sides, settings), names * 2, strict=False)
    ]
    skipped: list[str] = []
    if not all(_is_video(files[0]) for files in sides):
        stamped = [list(zip(_stamps(folder, files, sides, settings.fps), files, strict=True)) for files in sides]
        return stream_of(stamped, settings.pair_within_ms, skipped).recording(path.name, cameras)
    stream = Stream(
        lambda: interleaved(video.pictures(files[0], side, settings.fps, skipped) for side, files in enumerate(sides)),
        len(sides),
        settings.pair_within_ms,
        skipped,
    )
    return stream.recording(path.name, cameras, max(video.frame_count(files[0]) for files in sides))


def _is_video(path: Path) -> bool:
    return path.suffix.lower() in video.VIDEO_SUFFIXES and path.is_file()


def _sources(folder: Path) -> dict[str, list[Path]]:
    """Each video, and each series of numbered images, in the folder or one below it, by a name to choose it by."""
    sources = {path.name: [path] for path in listing(folder) if _is_video(path)}
    for place in [folder, *listing(folder)]:
        series = defaultdict(list)
        for path in listing(place, IMAGE_SUFFIXES):
            if _LAST_NUMBER.search(path.stem):
                series[_LAST_NUMBER.sub("*", path.stem)].append(path)
        for pattern, files in series.items():
            sources[pattern if place == folder else place.name + f"/{pattern}" * (len(series) > 1)] = files
    return sources


def _calibration_files(folder: Path, sides: list[list[Path]], settings: RecordingSettings) -> list[Path]:
    """The file that was given; else the only YAML beside the images, or the one named for their video or side."""
    given = (settings.camera_info, settings.right_camera_info)
    has_right = settings.right_camera_info or any("right" in path.name.lower() for path in listing(folder, _YAML))
    views = sides * 2 if settings.side_by_side and has_right else sides
    files = []
    for view, wanted, word in zip(views, given, ("left", "right"), strict=False):
        first = view[0]
        near = listing(first.parent, _YAML) or listing(folder, _YAML)
        found = (
            [path for path in near if path.stem in (first.stem, first.parent.name)] * (len(views) == len(sides))
            or [path for path in near if word in path.name.lower()]
            or (near if len(views) == 1 or (near and near[0].parent != folder) else [])
        )
        if not wanted and len(found) != 1:
            option = "--right-camera-info" if word == "right" else "--camera-info"
            candidates = f"; it could be {', '.join(path.name for path in near)}" if near else ""
            raise InputError(f"{first.name} needs a calibration: give a camera_info YAML with {option}{candidates}")
        files.append(Path(wanted) if wanted else found[0])
    return files


def _stamps(folder: Path, files: list[Path], sides: list[list[Path]], fps: float) -> list[int]:
    """From the frame rate and the files' numbers, from a list of times, or from Unix times in the names."""
    numbers = list(map(_number, files))
    every = sorted({_number(path) for side in sides for path in side})
    if fps:
        step = min((after - before for before, after in pairwise(every)), default=1)
        return [round(float((number - every[0]) / step) / fps * 1e9) for number in numbers]
    for place in (files[0].parent, folder):
        for path in listing(place, ["times.txt", "timestamps.txt"]):
            stamps_ns = parse_lines(path, seconds_as_ns, "a time in seconds")
            for listed in (numbers, every, range(int(every[0]), int(every[-1]) + 1)):
                if len(listed[: len(stamps_ns) + 1]) == len(stamps_ns):
                    by_number = dict(zip(listed, stamps_ns, strict=True))
                    return [by_number[number] for number in numbers]
            raise InputError(f"{path} has {len(stamps_ns)} times for {len(files)} images")
    for unit_ns in (10**9, 10**6, 10**3, 1):
        if every[0] * unit_ns >= 10**18 and every[-1] * unit_ns < 2**31 * 10**9:
            return [int(number * unit_ns) for number in numbers]
    raise InputError(f"the images in {files[0].parent} have no stamps: give their rate with --fps, or add a times.txt")


def _number(path: Path) -> Decimal:
    match = _LAST_NUMBER.search(path.stem)
    if match is None or _is_video(path):
        raise InputError("one camera is a video and the other a series of images; they must be alike")
    return Decimal(match[0])
