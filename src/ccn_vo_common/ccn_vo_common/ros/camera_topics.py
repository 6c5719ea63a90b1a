"""One camera's images and calibration, on whichever topics they come."""

from collections.abc import Callable
from typing import Any

from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from ccn_vo_common.decoding import calibration_from, stamp_ns
from ccn_vo_common.frames import Calibration
from ccn_vo_common.ros.node import PipelineNode
from ccn_vo_common.ros.silence import Silence

QUEUE = 4
"""Images that may wait: enough for a hiccup, and few enough that an overloaded node stays near the present."""

_STOPPED_AFTER_S = 0.5


class CameraTopics:
    def __init__(
        self, node: PipelineNode, side: str, on_image: Callable[[Any], None] | None, on_calibration: Callable[[], None]
    ) -> None:
        """Without `on_image`, only the calibration is followed."""
        self.calibration: Calibration | None = None
        self._side, self._on_calibration = side, on_calibration
        self._has_image, self._silence = False, Silence(node.get_clock())
        topic = node.resolve_topic_name(f"{side}/image")
        self._raw_topic = topic.removesuffix("/compressed")

        self._images = None
        if on_image:
            sources = [(topic, Image), (topic, CompressedImage), (f"{topic}/compressed", CompressedImage)]
            self._receive_image = node.acknowledged(f"{side}/image", on_image)
            self._images = node.follow(sources, self._on_image, QUEUE)

        # As in image_transport, camera_info lies beside the image, unless it has been remapped itself.
        info_topic = node.resolve_topic_name(f"{side}/camera_info")
        if info_topic == node.resolve_topic_name(f"{side}/camera_info", only_expand=True):
            info_topic = f"{self._raw_topic.rpartition('/')[0]}/camera_info"
        self._infos = node.follow([(info_topic, CameraInfo)], self._on_info, 1, latch=True)

    @property
    def awaited(self) -> list[str]:
        """The topics on which nothing has come yet."""
        images = [self._images.topic] if self._images and not self._has_image else []
        return images + ([] if self.calibration else [self._infos.topic])

    @property
    def outage(self) -> str | None:
        if self._images and self._silence.duration_s() > _STOPPED_AFTER_S:
            return f"the {self._side} camera has stopped: no image on {self._images.topic}"
        return None

    def _on_image(self, message: Image | CompressedImage) -> None:
        if self.calibration is None:
            self._infos.refresh()  # It may be latched.
        self._receive_image(message)
        self._has_image = True
        self._silence.end(stamp_ns(message))

    def _on_info(self, message: CameraInfo) -> None:
        calibration = calibration_from(message, self._raw_topic)
        if calibration != self.calibration:
            self.calibration = calibration
            self._on_calibration()
