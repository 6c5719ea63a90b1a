"""Ground truth from a bag's topics of poses, odometry, positions or speed."""

import re
from typing import Any

import numpy as np

from ccn_vo.recordings.recording import Truth
from ccn_vo.recordings.settings import RecordingSettings
from ccn_vo.recordings.storage import Bag
from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.decoding import stamp_ns
from ccn_vo_common.errors import InputError
from ccn_vo_common.geometry import BASE_FROM_OPTICAL, rigid
from ccn_vo_common.tf_tree import Rig, TfTree, transform_from

_POSE_TYPES = ("Odometry", "PoseStamped", "PoseWithCovarianceStamped", "TransformStamped", "PointStamped")
_SPEED_TYPES = ("TwistStamped", "TwistWithCovarianceStamped", "Twist", "Float32", "Float64")
_TRUTH_TOPIC = re.compile(r"ground_?truth|(^|/)(gt|truth)([_/]|$)", re.IGNORECASE)


def read_truth(bag: Bag, settings: RecordingSettings, tf: TfTree, camera_frame: str, rig: Rig) -> Truth | None:
    pose_topic, speed_topic = _choose_topics(bag, settings.truth)
    mount = BASE_FROM_OPTICAL if rig.base_from_camera is None else rig.base_from_camera
    poses: dict[int, Transform] = {}
    speeds: dict[int, float] = {}
    mounts: dict[str, Transform] = {}
    for record, message in bag.messages([topic for topic in (pose_topic, speed_topic) if topic]):
        stamp = stamp_ns(message) if hasattr(message, "header") else record.time_ns
        if record.topic == speed_topic and abs(speed := _speed(message)) < 1e3:
            speeds[stamp] = speed
        if record.topic == pose_topic and (pose := _pose(message)) is not None:
            child = getattr(message, "child_frame_id", "") or settings.base_frame
            if child not in mounts:
                mounts[child] = _child_from_camera(child, settings.base_frame, camera_frame, mount, tf)
            poses[stamp] = pose if hasattr(message, "point") else pose @ mounts[child]

    speed_stamps, speed_mps = _in_order(speeds)
    if not poses:
        return Truth(speed_stamps, None, speed_mps) if speeds else None
    stamps, world_from_camera = _in_order(poses)
    oriented = pose_topic not in bag.topics("PointStamped")
    # Some odometry leaves its twist at zero.
    if speed_mps.any():
        speed_mps = np.interp(stamps - stamps[0], speed_stamps - stamps[0], speed_mps)
        return Truth(stamps, world_from_camera, speed_mps, oriented)
    if oriented:
        return Truth.from_poses(stamps, world_from_camera, forward=mount[0, :3])
    return Truth(stamps, world_from_camera, None, has_orientation=False)


def _choose_topics(bag: Bag, wanted: str) -> tuple[str | None, str | None]:
    """The topics of the poses and of the speed. Only a topic that is named as truth is taken unasked."""
    usable = list(bag.topics(*_POSE_TYPES, *_SPEED_TYPES))
    if wanted:
        exact = [topic for topic in usable if topic.strip("/") == wanted.strip("/")]
        chosen = exact or [topic for topic in usable if topic.strip("/").startswith(f"{wanted.strip('/')}/")]
    else:
        chosen = [topic for topic in usable if _TRUTH_TOPIC.search(topic)]
    poses = [topic for topic in chosen if topic in bag.topics(*_POSE_TYPES)]
    speeds = [topic for topic in chosen if topic not in poses] or [t for t in poses if t in bag.topics("Odometry")]
    if wanted and (not chosen or len(poses) > 1 or len(speeds) > 1):
        choices = ", ".join(usable) or "the bag has none"
        raise InputError(f"--truth {wanted} must name one topic of poses, odometry or speed: {choices}")
    if len(poses) > 1 or len(speeds) > 1:
        bag.skipped.append(f"the ground truth: it could be {', '.join(chosen)}; name one with --truth")
        return None, None
    return next(iter(poses), None), next(iter(speeds), None)


def _child_from_camera(child: str, base_frame: str, camera_frame: str, mount: Transform, tf: TfTree) -> Transform:
    """By way of the base where possible, since the mount has the turn to optical axes even if TF lacks it."""
    if (child_from_base := tf.lookup(child, base_frame)) is not None:
        return child_from_base @ mount
    child_from_camera = tf.lookup(child, camera_frame)
    return mount if child_from_camera is None else child_from_camera


def _pose(message: Any) -> Transform | None:
    if hasattr(message, "point"):
        position = [message.point.x, message.point.y, message.point.z]
        return rigid(np.eye(3), position) if np.isfinite(position).all() else None
    if hasattr(message, "transform"):
        return transform_from(message.transform.translation, message.transform.rotation)
    while hasattr(message, "pose"):
        message = message.pose
    return transform_from(message.position, message.orientation)


def _speed(message: Any) -> float:
    while hasattr(message, "twist"):
        message = message.twist
    return float(message.linear.x if hasattr(message, "linear") else message.data)


def _in_order(by_stamp: dict[int, Any]) -> tuple[Array, Array]:
    stamps = sorted(by_stamp)
    return np.array(stamps, np.int64), np.array([by_stamp[stamp] for stamp in stamps])
