"""What rviz shows of the odometry. Nothing is drawn unless it is subscribed to."""

import array
import time

import cv2
import numpy as np
from nav_msgs.msg import Path
from sensor_msgs.msg import Image, PointCloud2, PointField
from std_msgs.msg import Header
from visualization_msgs.msg import Marker

from ccn_vo_common.arrays import Array, Gray, Transform
from ccn_vo_common.geometry import transform_points
from ccn_vo_common.ros import messages
from ccn_vo_common.ros.node import PipelineNode
from ccn_vo_common.ros.topics import advertise
from pcnn_vo.odometry import Odometry
from pcnn_vo.result import OdometryResult

_PATH_PERIOD_S = 1.0
_TRACKS_WIDTH_PX = 640
_GREEN, _RED = (0, 255, 0), (0, 0, 255)
_XYZ = [
    PointField(name=name, offset=4 * index, datatype=PointField.FLOAT32, count=1) for index, name in enumerate("xyz")
]


class Drawings:
    def __init__(self, node: PipelineNode, map_frame: str) -> None:
        self._map_frame = map_frame
        self._paths = advertise(node, Path, "path", 1)
        self._landmarks = advertise(node, PointCloud2, "landmarks", 1)
        self._tracks = advertise(node, Image, "tracks_image", 1)
        self._scenes = advertise(node, Marker, "scene/marker", 1)
        self._stamp_ns: int | None = None
        self._path_drawn: tuple[int | None, int] = (None, 0)
        self._path_at_s = 0.0

    def draw(
        self, stamp_ns: int, result: OdometryResult, left: Gray | None, base_frame: str, base_from_camera: Transform
    ) -> None:
        self._stamp_ns = stamp_ns
        if self._landmarks.get_subscription_count():
            points = transform_points(base_from_camera @ result.map_from_camera, result.landmarks)
            self._landmarks.publish(_cloud(messages.header(stamp_ns, self._map_frame), points))
        if left is not None and self._tracks.get_subscription_count():
            self._tracks.publish(messages.image(messages.header(stamp_ns, base_frame), _with_tracks(left, result)))
        if (scene := result.scene) and self._scenes.get_subscription_count():
            text = f"{scene.name} ({scene.confidence:.0%})" if scene.name else "unknown place"
            self._scenes.publish(messages.label(messages.header(stamp_ns, base_frame), text, 5.0))

    def draw_path(self, odometry: Odometry, base_from_camera: Transform) -> None:
        """At most once a second, and only if there is a new pose or a new reader."""
        state = self._stamp_ns, self._paths.get_subscription_count()
        if self._stamp_ns is None or state == self._path_drawn or time.monotonic() < self._path_at_s + _PATH_PERIOD_S:
            return
        self._path_drawn, self._path_at_s = state, time.monotonic()
        if state[1]:
            stamps_s, map_from_camera = odometry.path()
            head = messages.header(self._stamp_ns, self._map_frame)
            self._paths.publish(messages.path(head, np.round(stamps_s * 1e9), map_from_camera, base_from_camera))


def _cloud(head: Header, points: Array) -> PointCloud2:
    data = array.array("B", points.astype("<f4").tobytes())
    return PointCloud2(
        header=head,
        height=1,
        width=len(points),
        fields=_XYZ,
        point_step=12,
        row_step=len(data),
        data=data,
        is_dense=True,
    )


def _with_tracks(left: Gray, result: OdometryResult) -> Array:
    scale = min(_TRACKS_WIDTH_PX / left.shape[1], 1.0)
    canvas = cv2.cvtColor(cv2.resize(left, None, fx=scale, fy=scale), cv2.COLOR_GRAY2BGR)
    cv2.polylines(canvas, list((result.tracks * scale).round().astype(np.int32).reshape(-1, 2, 2)), False, _GREEN)
    colour = _GREEN if result.state == "tracking" else _RED
    cv2.putText(canvas, result.state, (5, 20), cv2.FONT_HERSHEY_SIMPLEX, 0.7, colour, 2)
    return canvas
