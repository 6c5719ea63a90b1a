"""A node that publishes a recording, rectified, as cameras would."""

import importlib
import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from nav_msgs.msg import Path
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage

from ccn_vo.graph import ODOMETRY, PlayerSettings
from ccn_vo.recordings import RecordingSettings, open_recording
from ccn_vo.recordings.messages import Messages
from ccn_vo.recordings.recording import Recording
from ccn_vo.ros.audience import Audience
from ccn_vo.ros.pace import Pace
from ccn_vo.ros.processes import room_for_images
from ccn_vo_common.errors import InputError
from ccn_vo_common.frames import Frame
from ccn_vo_common.geometry import BASE_FROM_OPTICAL, invert
from ccn_vo_common.ros import messages
from ccn_vo_common.ros.node import PipelineNode, prefixed, run
from ccn_vo_common.ros.topics import advertise, qos
from ccn_vo_common.stamps import StampGate, Verdict


class Player(PipelineNode):
    def __init__(self, recording: Recording | None = None) -> None:
        super().__init__("player", PlayerSettings, RecordingSettings)
        self._playback, settings = self.settings(PlayerSettings), self.settings(RecordingSettings)
        if not (recording or self._playback.source):
            raise InputError("the player needs the setting 'source': a recording, or demo")
        self._recording = recording = (recording or open_recording(self._playback.source, settings)).rectified()
        # A mount that is only assumed must not pass for the vehicle's.
        root = settings.base_frame if recording.base_from_camera is not None else "left_camera"
        named = replace(recording.intake_settings, base_frame=root, ground_frame=settings.ground_frame)
        self._messages = Messages(replace(recording, intake_settings=named), self._new)

        # The right image goes first, so that the left one starts both nodes at once.
        sides = ("right", "left") if recording.right else ("left",)
        self._images = {side: self.output(Image, f"{side}/image") for side in sides}
        self._infos = {
            f"{side}/camera_info": advertise(self, CameraInfo, f"{side}/camera_info", qos(1, latched=True))
            for side in sides
        }
        self._ticks = advertise(self, Clock, "/clock")
        self._static_tf = advertise(self, TFMessage, "/tf_static", qos(1, latched=True))
        self._true_path = advertise(self, Path, "ground_truth/path", qos(1, latched=True))
        names = set(self._playback.wait_for.split(",")) - {""}
        if not recording.right and names == set(ODOMETRY):
            raise InputError(f"odometry needs a stereo pair, but {recording.name} has one camera")
        self._audience = Audience(self, names if recording.right else names - set(ODOMETRY))
        self._frame_ids, self._infos_stamp_ns = dict[str, str](), 0

    def work(self) -> None:
        first_stamp_ns = next(self._recording.frames()).stamp_ns
        self._static_tf.publish(self._messages.static_tf())
        self._publish_infos(first_stamp_ns)
        self._publish_true_path(first_stamp_ns)
        self._audience.wait_until_ready()
        self.get_logger().info(f"playing {self._recording.name}: {self._recording.frame_count} frames")
        self.health.set_state("playing")
        (self._play_in_time if self._playback.rate else self._play_in_step)(self._all_frames())
        self._audience.wait_until_done()
        for line in (*self._recording.warnings, *self._recording.skipped):
            self.get_logger().warning(line)

    def _all_frames(self) -> Iterator[Frame]:
        for _ in itertools.count() if self._playback.loop else range(1):
            for frame in self._recording.frames():
                yield frame
                if abs(frame.stamp_ns - self._infos_stamp_ns) >= 10**9:
                    self._publish_infos(frame.stamp_ns)

    def _play_in_time(self, frames: Iterator[Frame]) -> None:
        self._audience.stop_listening()
        pace = Pace(self, self._playback.rate)
        for frame in frames:
            images = self._images_of(frame)
            pace.wait_until_due(frame.stamp_ns)
            self._publish(images)
            self._set_clock(frame.stamp_ns)
            pace.rest()
        self._audience.listen()

    def _play_in_step(self, frames: Iterator[Frame]) -> None:
        gate, done_ns = StampGate(), 0
        for frame in frames:
            images = self._images_of(frame)
            if gate.admit(frame.stamp_ns) is Verdict.DROP:
                # Nodes believe a leap of the clock only at its second stamp. An empty frame serves as the first.
                gate.admit(frame.stamp_ns + 1)
                self._audience.wait_until_done()
                self._publish(self._images_of(Frame(frame.stamp_ns - 1, None, None)))
            self._audience.wait_until_done()
            self._set_clock(done_ns or frame.stamp_ns)  # Never ahead of a node, which would start to coast.
            self._publish(images)
            done_ns = frame.stamp_ns

    def _images_of(self, frame: Frame) -> dict[str, Image]:
        """At rate 0 an empty image stands in for a missing one, so that no node waits for it."""
        images = {}
        for side in self._images:
            head, pixels = messages.header(frame.stamp_ns, self._frame_ids[side]), getattr(frame, side)
            if pixels is not None or not self._playback.rate:
                images[side] = Image(header=head) if pixels is None else messages.image(head, pixels)
        return images

    def _publish(self, images: dict[str, Image]) -> None:
        for side, image in images.items():
            self._images[side](image)

    def _set_clock(self, stamp_ns: int) -> None:
        self._ticks.publish(Clock(clock=messages.header(stamp_ns, "").stamp))

    def _publish_infos(self, stamp_ns: int) -> None:
        self._infos_stamp_ns = stamp_ns
        for topic, info in self._messages.frame(Frame(stamp_ns, None, None)):
            self._frame_ids[topic.partition("/")[0]] = info.header.frame_id
            self._infos[topic].publish(info)

    def _publish_true_path(self, start_ns: int) -> None:
        truth, mount = self._recording.truth, self._recording.base_from_camera
        if truth and truth.world_from_camera is not None and truth.has_orientation and len(truth.stamps_ns):
            poses = (
                invert(truth.world_from_camera[np.abs(truth.stamps_ns - start_ns).argmin()]) @ truth.world_from_camera
            )
            head = messages.header(start_ns, prefixed(self.get_namespace(), "map"))
            mount = BASE_FROM_OPTICAL if mount is None else mount
            self._true_path.publish(messages.path(head, truth.stamps_ns, poses, mount))

    def _new(self, type_name: str, **fields: Any) -> Any:
        package, _, name = type_name.split("/")
        for field, value in fields.items():
            if field.endswith("frame_id"):
                fields[field] = prefixed(self.get_namespace(), value)
            elif isinstance(value, np.ndarray):
                fields[field] = value.tolist()
        return getattr(importlib.import_module(f"{package}.msg"), name)(**fields)


def main() -> None:
    with room_for_images():
        run(Player)


if __name__ == "__main__":
    main()
