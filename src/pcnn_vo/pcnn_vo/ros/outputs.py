"""The odometry's results as messages about the vehicle's base frame."""

import math

import numpy as np
from ccn_vo_msgs.msg import CameraHeight, OdometryStatus, Scene
from geometry_msgs.msg import PoseWithCovariance, PoseWithCovarianceStamped, Twist, TwistWithCovariance, Vector3
from nav_msgs.msg import Odometry

from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.geometry import adjoint, invert, rigid
from ccn_vo_common.ros import messages
from ccn_vo_common.ros.node import PipelineNode, prefixed
from ccn_vo_common.ros.topics import qos
from pcnn_vo.node_settings import FrameSettings
from pcnn_vo.result import LivePose, OdometryResult
from pcnn_vo.ros.broadcaster import Broadcaster

_LEAST_COVARIANCE = 1e-9 * np.eye(6)  # An EKF inverts the covariance, even that of the origin.


class Outputs:
    def __init__(self, node: PipelineNode) -> None:
        settings = node.settings(FrameSettings)
        self.odom_frame = prefixed(node.get_namespace(), settings.odom_frame)
        self.map_frame = prefixed(node.get_namespace(), settings.map_frame)
        self.broadcaster, self._publish_tf = Broadcaster(node), settings.publish_tf
        self._publish_odom = node.output(Odometry, "odom")
        self._publish_status = node.output(OdometryStatus, "odom_status")
        self._publish_pose = node.output(PoseWithCovarianceStamped, "pose")
        self._publish_scene = node.output(Scene, "scene")
        self._publish_height = node.output(CameraHeight, "camera_height", qos(1, latched=True))
        self._height_m: float | None = None

    def publish_odom(self, stamp_ns: int, base_frame: str, base_from_camera: Transform, live: LivePose) -> None:
        to_base = adjoint(base_from_camera)
        pose = _pose(base_from_camera @ live.odom_from_camera @ invert(base_from_camera), to_base, live.odom_covariance)
        twist = _twist(to_base, live.velocity, live.velocity_covariance)
        in_odom = messages.header(stamp_ns, self.odom_frame)
        self._publish_odom(Odometry(header=in_odom, child_frame_id=base_frame, pose=pose, twist=twist))

    def publish_rest(
        self, stamp_ns: int, result: OdometryResult, base_frame: str, base_from_camera: Transform, compute_s: float
    ) -> Transform:
        """Returns `odom_from_base`."""
        # The odometry's frames start at the camera; ours start at the base.
        camera_from_base = invert(base_from_camera)
        odom_from_base, map_from_base, map_from_odom = (
            base_from_camera @ each @ camera_from_base
            for each in (result.odom_from_camera, result.map_from_camera, result.map_from_odom)
        )
        in_odom, in_map = messages.header(stamp_ns, self.odom_frame), messages.header(stamp_ns, self.map_frame)

        if self._publish_tf:
            edges = [(self.odom_frame, base_frame, odom_from_base), (self.map_frame, self.odom_frame, map_from_odom)]
            self.broadcaster.send(stamp_ns, edges)
        pose = _pose(map_from_base, adjoint(base_from_camera), result.map_covariance)
        self._publish_pose(PoseWithCovarianceStamped(header=in_map, pose=pose))

        status = OdometryStatus(header=in_odom, state=result.state, tracks=len(result.tracks), compute_time=compute_s)
        status.speed = math.nan if result.speed_mps is None else float(result.speed_mps)
        self._publish_status(status)
        if scene := result.scene:
            confidence, distance = float(scene.confidence), float(scene.distance_m)
            self._publish_scene(Scene(header=in_map, name=scene.name, confidence=confidence, distance=distance))
        if result.camera_height_m and result.camera_height_m != self._height_m:
            self._height_m = float(result.camera_height_m)
            self._publish_height(CameraHeight(header=messages.header(stamp_ns, base_frame), height=self._height_m))
        return odom_from_base


def _pose(fixed_from_base: Transform, to_base: Array, covariance: Array) -> PoseWithCovariance:
    """ROS states a pose's covariance along the axes of the fixed frame."""
    to_fixed = adjoint(rigid(fixed_from_base[:3, :3])) @ to_base
    return PoseWithCovariance(pose=messages.pose(fixed_from_base), covariance=_moved(to_fixed, covariance))


def _twist(to_base: Array, velocity: Array, covariance: Array) -> TwistWithCovariance:
    x, y, z, roll, pitch, yaw = (to_base @ velocity).tolist()
    twist = Twist(linear=Vector3(x=x, y=y, z=z), angular=Vector3(x=roll, y=pitch, z=yaw))
    return TwistWithCovariance(twist=twist, covariance=_moved(to_base, covariance))


def _moved(jacobian: Array, covariance: Array) -> Array:
    moved = jacobian @ covariance @ jacobian.T
    return (0.5 * (moved + moved.T) + _LEAST_COVARIANCE).ravel()
