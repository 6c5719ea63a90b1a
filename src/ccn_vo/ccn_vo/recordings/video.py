"""The pictures of a video file."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from ccn_vo.recordings.stream import Picture, mono8, note
from ccn_vo_common.decoding import check_size
from ccn_vo_common.errors import InputError

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".avi", ".webm", ".mts", ".ts", ".mpg")


def frame_count(path: Path) -> int:
    """As the file's header states it."""
    return max(int(_open(path).get(cv2.CAP_PROP_FRAME_COUNT)), 0)


def pictures(path: Path, side: int, fps: float, skipped: list[str]) -> Iterator[Picture]:
    """Stamped by the video's own times, which may be uneven, unless `fps` is given."""
    capture, count = _open(path), 0
    while (image := capture.read()[1]) is not None:
        seconds = count / fps if fps else capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        gray = np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), np.uint8)
        yield Picture(side, round(seconds * 1e9), f"frame {count} of {path.name}", partial(mono8, gray))
        count += 1
    # The count in a header is often an estimate.
    if count < (stated := frame_count(path)) - 1:
        note(skipped, f"part of {path.name}: it ends after {count} of its {stated} frames")


def _open(path: Path) -> cv2.VideoCapture:
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # Damage is reported here, in one line.
    capture = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG)
    if not capture.isOpened():
        raise InputError(f"{path} is empty, corrupt, or a kind of video that OpenCV cannot read")
    check_size(int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)), views=2)
    return capture
