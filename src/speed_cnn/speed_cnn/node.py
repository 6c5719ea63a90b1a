"""The speed network as a ROS 2 node."""

import time

import numpy as np
from ccn_vo_msgs.msg import CameraHeight

from ccn_vo_common.decoding import stamp_ns
from ccn_vo_common.frames import Frame
from ccn_vo_common.height import NO_HEIGHT, height_contradiction
from ccn_vo_common.input_settings import IntakeSettings
from ccn_vo_common.intake import Intake
from ccn_vo_common.ros import messages
from ccn_vo_common.ros.cameras import Cameras
from ccn_vo_common.ros.health import ERROR
from ccn_vo_common.ros.histograms import HistogramOutput
from ccn_vo_common.ros.node import PipelineNode, run
from ccn_vo_common.ros.topics import qos, subscribe
from ccn_vo_common.speed import Histogram
from speed_cnn.estimator import SpeedEstimator
from speed_cnn.settings import SpeedSettings

_FRAMES_TO_MEASURE_HEIGHT = 15


class SpeedNode(PipelineNode):
    def __init__(self) -> None:
        super().__init__("speed_cnn", SpeedSettings, IntakeSettings)
        self._speed_settings = self.settings(SpeedSettings)
        self._estimator = SpeedEstimator(self._speed_settings)
        self._estimator.warm_up()
        self._heights: list[CameraHeight] = []
        self._measured_m: float | None = None
        self._frames_without_height = 0
        self._histograms = HistogramOutput(self, "speed/histogram")
        on_height = self.acknowledged("camera_height", self._on_height)
        subscribe(self, CameraHeight, "camera_height", on_height, qos(2, latched=True))
        self._cameras = Cameras(self, self._on_frame, stereo=False)

    def tick(self) -> None:
        self._cameras.tick()

    def _on_height(self, message: CameraHeight) -> None:
        self._heights = [message, *self._heights[:1]]

    def _on_frame(self, frame: Frame, intake: Intake) -> None:
        if frame.restart:
            self._estimator.reset()
        if not (height_m := self._height_m(frame.stamp_ns)):
            return
        stamp_s, started_s, tf = frame.stamp_ns * 1e-9, time.perf_counter(), self._cameras.tf
        if frame.left is None:
            histogram = Histogram(self._speed_settings.bin_edges, np.zeros(self._speed_settings.bins))
        else:
            histogram = self._estimator.step(
                stamp_s, frame.left, intake.camera, height_m, tf.rig.base_from_camera
            ).histogram
        self.health.count_frame(stamp_s, time.perf_counter() - started_s)
        self._histograms.publish(messages.header(frame.stamp_ns, tf.base_frame), histogram)
        self.health.set_state("measuring")

    def _height_m(self, frame_stamp_ns: int) -> float | None:
        """The setting, else TF, else stereo. What stereo found in this very frame counts only from the next."""
        given_m = self._speed_settings.camera_height or self._cameras.tf.rig.camera_height_m
        earlier = (one.height for one in self._heights if stamp_ns(one) != frame_stamp_ns)
        self._measured_m = measured_m = next(earlier, self._measured_m)
        self.health.report("contradiction", height_contradiction(given_m, measured_m))

        self._frames_without_height = 0 if given_m or measured_m else self._frames_without_height + 1
        hopeless = self._frames_without_height > _FRAMES_TO_MEASURE_HEIGHT or (
            self._frames_without_height and not self.count_publishers(self.resolve_topic_name("camera_height"))
        )
        self.health.report("height", NO_HEIGHT if hopeless else None, ERROR)
        return given_m or measured_m


def main() -> None:
    run(SpeedNode)


if __name__ == "__main__":
    main()
