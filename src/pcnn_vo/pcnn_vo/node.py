"""The odometry as a ROS 2 node."""

import time
from functools import partial
from typing import Any

import numpy as np
from ccn_vo_msgs.srv import ResetPose
from std_srvs.srv import Empty

from ccn_vo_common.arrays import Gray, Transform
from ccn_vo_common.camera import Camera, StereoCamera
from ccn_vo_common.frames import Frame
from ccn_vo_common.geometry import BASE_FROM_OPTICAL, invert, rigid, rotation_from_angles
from ccn_vo_common.input_settings import IntakeSettings
from ccn_vo_common.intake import Intake
from ccn_vo_common.ros.cameras import Cameras
from ccn_vo_common.ros.health import ERROR, WARN
from ccn_vo_common.ros.node import PipelineNode, run
from ccn_vo_common.ros.silence import Silence
from pcnn_vo.node_settings import FrameSettings
from pcnn_vo.odometry import Odometry
from pcnn_vo.result import LivePose, OdometryResult
from pcnn_vo.ros.blind_run import BlindRun
from pcnn_vo.ros.drawings import Drawings
from pcnn_vo.ros.outputs import Outputs
from pcnn_vo.ros.speeds import RecentSpeeds
from pcnn_vo.settings import OdometrySettings

_ANY_CAMERA = StereoCamera(Camera(640, 480, 500.0, 500.0, 319.5, 239.5), 0.5)
_TROUBLE = {"coasting": ("stereo sees nothing that it can follow", WARN), "lost": ("the pose is lost", ERROR)}


class OdometryNode(PipelineNode):
    def __init__(self) -> None:
        super().__init__("pcnn_vo", OdometrySettings, FrameSettings, IntakeSettings)
        self._odometry = Odometry(_ANY_CAMERA, self.settings(OdometrySettings))
        self._odometry.warm_up()
        self._rig: tuple[StereoCamera | None, bytes | None] = (None, None)
        self._base_from_camera = BASE_FROM_OPTICAL
        self._odom_from_base: Transform | None = None
        self._paused, self._silence = False, Silence(self.get_clock())
        self._blind_run: BlindRun | None = None

        self._outputs = Outputs(self)
        self._drawings = Drawings(self, self._outputs.map_frame)
        self.serve(Empty, "~/reset_odom", lambda request: self._reset(None))
        self.serve(ResetPose, "~/reset_odom_to_pose", self._reset_to_pose)
        self.serve(Empty, "~/pause_odom", lambda request: self._set_paused(True))
        self.serve(Empty, "~/resume_odom", lambda request: self._set_paused(False))
        self._speeds = RecentSpeeds(self)
        self._cameras = Cameras(self, self._on_frame, stereo=True, on_tf=self._outputs.broadcaster.hear)

    def tick(self) -> None:
        self._cameras.tick()
        stamp_ns = self._silence.due_stamp_ns()
        if stamp_ns is not None and not self._paused and not self._cameras.flush():
            self._blind_run = self._blind_run or BlindRun(self._odometry)
            result = self._blind_run.step(stamp_ns * 1e-9, self._speeds.before(stamp_ns * 1e-9))
            self._publish_odom(stamp_ns, result)
            self._publish_rest(stamp_ns, result)
        self._drawings.draw_path(self._odometry, self._base_from_camera)

    def _on_frame(self, frame: Frame, intake: Intake) -> None:
        if frame.restart:
            self._reset(None)
            self._speeds.clear()
        self._silence.end(frame.stamp_ns)
        if self._paused:
            return
        stamp_s = frame.stamp_ns * 1e-9
        if self._blind_run and not self._blind_run.end(stamp_s):
            self._reset(None)
        self._blind_run = None
        self._adopt_rig(intake.stereo, self._cameras.tf.rig.base_from_camera)

        started_s, on_pose = time.perf_counter(), partial(self._publish_odom, frame.stamp_ns)
        result = self._odometry.step(stamp_s, frame.left, frame.right, self._speeds.before(stamp_s), on_pose)
        compute_s = time.perf_counter() - started_s
        self._publish_rest(frame.stamp_ns, result, frame.left, compute_s)
        self.health.count_frame(stamp_s, compute_s)

    def _publish_odom(self, stamp_ns: int, live: LivePose) -> None:
        self._outputs.publish_odom(stamp_ns, self._cameras.tf.base_frame, self._base_from_camera, live)

    def _publish_rest(
        self, stamp_ns: int, result: OdometryResult, left: Gray | None = None, compute_s: float = 0.0
    ) -> None:
        base = self._cameras.tf.base_frame, self._base_from_camera
        self._odom_from_base = self._outputs.publish_rest(stamp_ns, result, *base, compute_s)
        self._drawings.draw(stamp_ns, result, left, *base)
        self.health.report("odometry", "; ".join(result.warnings))
        self.health.report("state", *_TROUBLE.get(result.state, (None, WARN)))
        self.health.set_state(result.state)

    def _adopt_rig(self, stereo: StereoCamera | None, mount: Transform | None) -> None:
        """With a new calibration or mount the odometry starts anew, from the pose that was last published."""
        rig = stereo, None if mount is None else mount.tobytes()
        if stereo and rig != self._rig:
            self._rig, self._base_from_camera = rig, BASE_FROM_OPTICAL if mount is None else mount
            self._odometry = Odometry(stereo, self.settings(OdometrySettings), mount)
            if self._odom_from_base is not None:
                self._reset(self._odom_from_base)

    def _reset(self, odom_from_base: Transform | None) -> None:
        self._odom_from_base, self._blind_run, mount = odom_from_base, None, self._base_from_camera
        self._odometry.reset(None if odom_from_base is None else invert(mount) @ odom_from_base @ mount)

    def _reset_to_pose(self, request: Any) -> None:
        position, angles = (request.x, request.y, request.z), (request.roll, request.pitch, request.yaw)
        if np.isfinite([position, angles]).all():
            self._reset(rigid(rotation_from_angles(*angles), position))
        else:
            self.get_logger().error("refused reset_odom_to_pose: the pose must be finite")

    def _set_paused(self, paused: bool) -> None:
        self._paused = paused
        self.health.set_state("paused" if paused else "waiting")


def main() -> None:
    run(OdometryNode)


if __name__ == "__main__":
    main()
