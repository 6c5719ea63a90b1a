"""Gathers what the nodes publish into the per-frame results that the command line has."""

import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from ccn_vo_msgs.msg import CameraHeight, Histogram, OdometryStatus, Scene
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Pose, PoseWithCovarianceStamped, TwistWithCovarianceStamped
from nav_msgs.msg import Odometry

from ccn_vo.results import FrameResult
from ccn_vo_common.arrays import Transform
from ccn_vo_common.decoding import stamp_ns
from ccn_vo_common.geometry import BASE_FROM_OPTICAL, invert
from ccn_vo_common.ros.histograms import histogram_from
from ccn_vo_common.ros.node import PipelineNode
from ccn_vo_common.ros.topics import qos, subscribe
from ccn_vo_common.speed import read_peak
from ccn_vo_common.tf_tree import transform_from
from pcnn_vo import result

NAME = "collector"

_STAGES = {"speed_cnn": "speed_cnn", "ccn_filter": "filter"}
_SURE_STRENGTH = 0.5


class Collector:
    """Makes `node` acknowledge what it reads, so a player that waits for that node loses nothing here either."""

    def __init__(self, node: PipelineNode, base_from_camera: Transform | None) -> None:
        self.frames: dict[int, dict[str, Any]] = defaultdict(dict)
        self._mount = BASE_FROM_OPTICAL if base_from_camera is None else base_from_camera
        self._milliseconds: dict[str, float] = {}
        readers: list[tuple[type, str, Callable[[Any], dict[str, Any]]]] = [
            (Histogram, "speed/histogram", _read_histogram),
            (Histogram, "speed/filtered_histogram", lambda message: {"filtered_histogram": histogram_from(message)}),
            (TwistWithCovarianceStamped, "speed/twist", _read_twist),
            (Odometry, "odom", lambda message: {"odom_from_camera": self._of_camera(message.pose.pose)}),
            (PoseWithCovarianceStamped, "pose", self._read_pose),
            (OdometryStatus, "odom_status", _read_status),
            (Scene, "scene", lambda scene: {"scene": result.Scene(scene.name, scene.confidence, scene.distance)}),
            (CameraHeight, "camera_height", lambda message: {"camera_height_m": message.height}),
        ]
        for kind, topic, read in readers:
            subscribe(node, kind, topic, node.acknowledged(topic, self._keeping(read)), qos(100))
        subscribe(node, DiagnosticArray, "/diagnostics", self._on_diagnostics, qos(10))

    def results(self) -> list[FrameResult]:
        """Only the odometry states its time in every frame; the others' medians stand in for theirs."""
        return [
            FrameResult(stamp, **fields | {"milliseconds": self._milliseconds | fields.get("milliseconds", {})})
            for stamp, fields in sorted(self.frames.items())
        ]

    def _keeping(self, read: Callable[[Any], dict[str, Any]]) -> Callable[[Any], None]:
        return lambda message: self.frames[stamp_ns(message)].update(read(message))

    def _of_camera(self, pose: Pose) -> Transform:
        return invert(self._mount) @ np.asarray(transform_from(pose.position, pose.orientation)) @ self._mount

    def _read_pose(self, message: PoseWithCovarianceStamped) -> dict[str, Any]:
        variance = message.pose.covariance.reshape(6, 6)[:3, :3].trace()
        return {"map_from_camera": self._of_camera(message.pose.pose), "position_stddev": math.sqrt(variance)}

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        for status in message.status:
            compute_ms = {one.key: one.value for one in status.values}.get("compute_ms")
            if compute_ms and (stage := _STAGES.get(status.name.rpartition("/")[2])):
                self._milliseconds[stage] = float(compute_ms)


def _read_histogram(message: Histogram) -> dict[str, Any]:
    histogram = histogram_from(message)
    peak = read_peak(histogram)
    return {"histogram": histogram, "speed_cnn": peak.speed_mps if peak and peak.strength >= _SURE_STRENGTH else None}


def _read_twist(message: TwistWithCovarianceStamped) -> dict[str, Any]:
    twist = message.twist
    return {"speed_filtered": twist.twist.linear.x, "speed_filtered_stddev": math.sqrt(twist.covariance[0])}


def _read_status(status: OdometryStatus) -> dict[str, Any]:
    speed_mps = None if math.isnan(status.speed) else status.speed
    return {"state": status.state, "speed_odometry": speed_mps, "milliseconds": {"odometry": 1e3 * status.compute_time}}
