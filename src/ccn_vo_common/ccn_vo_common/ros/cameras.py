"""From camera topics to paired, checked and rectified frames."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from tf2_msgs.msg import TFMessage

from ccn_vo_common.arrays import Gray
from ccn_vo_common.decoding import Decoder, stamp_ns
from ccn_vo_common.errors import InputError
from ccn_vo_common.frames import Frame
from ccn_vo_common.input_settings import IntakeSettings
from ccn_vo_common.intake import Intake
from ccn_vo_common.pairing import LEFT, RIGHT, Pair, Pairer
from ccn_vo_common.ros.camera_topics import CameraTopics
from ccn_vo_common.ros.health import ERROR
from ccn_vo_common.ros.node import PipelineNode
from ccn_vo_common.ros.transforms import RigListener
from ccn_vo_common.stamps import StampGate, Verdict

_PATIENCE_S = 5.0
_IMAGE_TYPES = {"sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"}


class Cameras:
    """Calls `on_frame` with each usable frame, and says in the node's health why any other was not."""

    def __init__(
        self,
        node: PipelineNode,
        on_frame: Callable[[Frame, Intake], None],
        *,
        stereo: bool,
        on_tf: Callable[[TFMessage], None] = lambda message: None,
    ) -> None:
        self._node, self._on_frame, self._settings = node, on_frame, node.settings(IntakeSettings)
        self._started_s = time.monotonic()
        self._decoder, self._gate, self._restart = Decoder(), StampGate(), False
        self._pairer: Pairer[Any] = Pairer(self._settings.pair_within_ms * 1e6)
        self._paired = stereo and not self._settings.side_by_side
        self._intake: Intake | None = None
        self._left_from_right: Any = None
        self.tf = RigListener(node, on_tf)
        self._sides = [CameraTopics(node, "left", partial(self._on_image, LEFT), self._on_calibration)]
        if stereo:
            on_image = partial(self._on_image, RIGHT) if self._paired else None
            self._sides.append(CameraTopics(node, "right", on_image, self._on_calibration))

    def flush(self) -> bool:
        """Stop waiting for the partners of lone images. True if there were any."""
        pairs = self._pairer.flush()
        for pair in pairs:
            self._take(pair)
        return bool(pairs)

    def tick(self) -> None:
        health = self._node.health
        for index, side in enumerate(self._sides):
            health.report(f"camera {index}", side.outage)
        health.report("pairing", self._pairer.problem, ERROR)
        awaited = [topic for side in self._sides for topic in side.awaited]
        if self._node.progress.is_awaited:  # A player is there, and waits for some other node.
            self._started_s = time.monotonic()
        overdue = awaited and time.monotonic() > self._started_s + _PATIENCE_S
        health.report("input", self._nothing_arrives(awaited) if overdue else None)

    def _nothing_arrives(self, awaited: list[str]) -> str:
        node = self._node
        seen = [name for name, kinds in node.get_topic_names_and_types() if _IMAGE_TYPES.intersection(kinds)]
        seen = [
            name
            for name in seen
            if node.count_publishers(name) and not name.endswith(("histogram_image", "tracks_image"))
        ]
        return (
            f"nothing has come on {', '.join(awaited)}; image topics seen: {', '.join(seen) or 'none'}. "
            "Choose with left_image:= and right_image:=, or try source:=demo"
        )

    def _on_calibration(self) -> None:
        self._intake = None
        frames = [side.calibration.frame_id for side in self._sides if side.calibration]
        if len(frames) == len(self._sides):
            self.tf.look_for(frames[0], frames[1] if frames[1:] else "")
            self._node.progress.known.add("calibration")

    def _on_image(self, side: int, message: Any) -> None:
        stamp = stamp_ns(message)
        pairs = self._pairer.push(side, stamp, message) if self._paired else [Pair(stamp, message, None)]
        # Lone images are of no use once a newer pair is in hand, and an overloaded node gets many.
        for pair in pairs[-1:] if pairs and pairs[-1].left and pairs[-1].right else pairs:
            self._take(pair)

    def _take(self, pair: Pair[Any]) -> None:
        try:
            verdict = self._gate.admit(pair.stamp_ns)
            self._restart |= verdict is Verdict.RESTART
            if verdict is not Verdict.DROP and (intake := self._ready_intake()):
                left, right = self._decode("left", pair.left), self._decode("right", pair.right)
                frame = intake.prepare(Frame(pair.stamp_ns, left, right, restart=self._restart))
                if not intake.in_doubt:
                    self._restart = False
                    self._node.health.report("frames", None)
                    self._on_frame(frame, intake)
        except InputError as error:
            self._node.health.report("frames", str(error), ERROR)

    def _ready_intake(self) -> Intake | None:
        left, right = self._sides[0].calibration, self._sides[1].calibration if self._sides[1:] else None
        if left is None or (right is None and self._sides[1:]):
            return None
        left_from_right: Any = self.tf.rig.left_from_right
        if self._intake is None or not np.array_equal(left_from_right, self._left_from_right):
            self._intake, self._left_from_right = Intake(left, right, self._settings, left_from_right), left_from_right
        return self._intake

    def _decode(self, side: str, message: Any) -> Gray | None:
        """An image without data stands for one that is missing."""
        try:
            pixels = self._decoder.decode(message) if message and message.data else None
        except InputError as error:
            self._node.health.report(f"{side} image", f"{side} camera: {error}", ERROR)
            return None
        self._node.health.report(f"{side} image", None)
        return pixels
