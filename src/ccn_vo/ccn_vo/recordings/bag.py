"""ROS 1 and ROS 2 bags: finds the cameras, their calibration, the rig in TF and the ground truth."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from ccn_vo.recordings.bag_truth import read_truth
from ccn_vo.recordings.camera_yaml import read_camera_yaml
from ccn_vo.recordings.cameras import choose_cameras, named, partner
from ccn_vo.recordings.recording import Recording
from ccn_vo.recordings.settings import RecordingSettings
from ccn_vo.recordings.storage import Bag
from ccn_vo.recordings.stream import Picture, Stream
from ccn_vo_common.decoding import calibration_from, stamp_ns
from ccn_vo_common.errors import InputError
from ccn_vo_common.frames import Calibration
from ccn_vo_common.tf_tree import TfTree

_OPTIONS = ("--camera-info", "--right-camera-info")
_TF_WITHIN_NS = 5 * 10**9
"""The rig is read from the TF that was recorded up to this long after the first image."""


def read(path: Path, files: list[Path], settings: RecordingSettings) -> Recording:
    bag, name = Bag(files, path), path.name
    counts = bag.topics("Image", "CompressedImage")
    if not counts:
        raise InputError(f"{name} has no images" + "".join(f" ({line})" for line in bag.skipped[:1]))
    infos = list(bag.topics("CameraInfo"))
    topics = choose_cameras(list(counts), settings, usual=_one_topic_per_camera(list(counts), infos))
    sources = _calibration_sources(topics, infos, settings)
    tf = TfTree()
    cameras = _read_start(bag, topics, sources, tf)
    rig = tf.rig(cameras[0].frame_id, cameras[-1].frame_id, settings)

    def pictures() -> Iterator[Picture]:
        for record, message in bag.messages(topics):
            label = f"{record.topic} at {stamp_ns(message) * 1e-9:.3f} s"
            yield Picture(topics.index(record.topic), stamp_ns(message), label, partial(_same, message))

    stream = Stream(pictures, len(topics), settings.pair_within_ms, bag.skipped)
    return replace(
        stream.recording(name, cameras, max(counts[topic] for topic in topics)),
        base_from_camera=rig.base_from_camera,
        camera_height_m=rig.camera_height_m,
        left_from_right=rig.left_from_right,
        warnings=(rig.warning,) if rig.warning else (),
        truth=read_truth(bag, settings, tf, cameras[0].frame_id, rig),
    )


def _same(message: Any) -> Any:
    return message


def _namespace(image_topic: str) -> PurePosixPath:
    return PurePosixPath(image_topic.removesuffix("/compressed")).parent


def _info_of(image_topic: str, infos: list[str]) -> str | None:
    places = (f"{image_topic.removesuffix('/compressed')}/camera_info", str(_namespace(image_topic) / "camera_info"))
    return next((place for place in places if place in infos), None)


def _one_topic_per_camera(topics: list[str], infos: list[str]) -> list[str]:
    """Of the forms in which a driver gives one camera, take rectified before raw and plain before compressed."""
    visible = [topic for topic in topics if not re.search(r"depth|disparity|confidence", topic, re.IGNORECASE)]
    calibrated = [topic for topic in visible if _info_of(topic, infos)]
    best: dict[str, str] = {}
    for topic in sorted(calibrated or visible, key=lambda t: (not partner(t, topics), "_rect" not in t, len(t))):
        best.setdefault(_info_of(topic, infos) or topic.removesuffix("/compressed"), topic)
    return sorted(best.values())


def _calibration_sources(topics: list[str], infos: list[str], settings: RecordingSettings) -> list[str]:
    """For each view, a CameraInfo topic or a YAML file."""
    found = [_info_of(topic, infos) for topic in topics]
    if settings.side_by_side:
        pairs: list[list[str | None]] = [[info, right] for info in infos if (right := partner(info, infos))]
        found = pairs[0] if len(pairs) == 1 else found + [None] * bool(settings.right_camera_info)
    elif len(topics) == len(infos) == 1 and not found[0]:
        found = [infos[0]]
    sources: list[str] = []
    for given, info, option in zip((settings.camera_info, settings.right_camera_info), found, _OPTIONS, strict=False):
        if given:
            info = given if given.lower().endswith((".yaml", ".yml")) else named(given, infos, option)
        if info is None:
            raise InputError(
                f"{topics[min(len(sources), len(topics) - 1)]} is uncalibrated, with no camera_info beside it: give a "
                f"YAML file or a topic with {option} (the bag has {', '.join(infos) or 'none'})"
            )
        sources.append(info)
    return sources


def _read_start(bag: Bag, topics: list[str], sources: list[str], tf: TfTree) -> list[Calibration]:
    """Fill `tf` and return each view's first calibration, reading no further than that takes."""
    first: dict[str, Any] = {}
    infos = [source for source in sources if source in bag.topics("CameraInfo")]
    tf_topics = [topic for topic in bag.topics("TFMessage") if PurePosixPath(topic).name in ("tf", "tf_static")]
    until_ns = None
    for record, message in bag.messages([*topics, *infos, *tf_topics]):
        if record.topic in tf_topics:
            tf.add(message)
            continue
        first.setdefault(record.topic, message)
        if until_ns is None and all(topic in first for topic in (*topics, *infos)):
            until_ns = record.time_ns + (_TF_WITHIN_NS if tf_topics else 0)
        if until_ns is not None and record.time_ns >= until_ns:
            break
    if missing := [topic for topic in (*topics, *infos) if topic not in first]:
        raise InputError(f"every message on {missing[0]} is corrupt")
    cameras = []
    for source, topic in zip(sources, [*topics, *topics], strict=False):
        camera = calibration_from(first[source], topic) if source in infos else read_camera_yaml(Path(source), topic)
        cameras.append(replace(camera, frame_id=camera.frame_id or first[topic].header.frame_id.lstrip("/")))
    return cameras
