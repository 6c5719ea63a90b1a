"""Listens to TF for the rig."""

from collections.abc import Callable
from dataclasses import replace

from tf2_msgs.msg import TFMessage

from ccn_vo_common.input_settings import IntakeSettings
from ccn_vo_common.ros.node import PipelineNode, prefixed
from ccn_vo_common.ros.topics import qos, subscribe
from ccn_vo_common.tf_tree import Rig, TfTree

QUEUE = 100


class RigListener:
    """The cameras are fixed to the vehicle, so /tf counts only until it has given a mount."""

    def __init__(self, node: PipelineNode, on_tf: Callable[[TFMessage], None] = lambda message: None) -> None:
        self._node, self._on_tf, self._tree = node, on_tf, TfTree()
        self._as_given = node.settings(IntakeSettings)
        self._in_namespace = replace(
            self._as_given,
            base_frame=prefixed(node.get_namespace(), self._as_given.base_frame),
            ground_frame=prefixed(node.get_namespace(), self._as_given.ground_frame),
        )
        self._frames = ("", "")
        self.rig, self.base_frame = Rig(), self._in_namespace.base_frame
        for latched in (True, False):  # A bag may replay /tf_static without its latch.
            subscribe(node, TFMessage, "/tf_static", self._on_static, qos(QUEUE, latched=latched))
        subscribe(node, TFMessage, "/tf", self._on_moving, qos(QUEUE, reliable=False))

    def look_for(self, left_frame: str, right_frame: str) -> None:
        self._frames = (left_frame, right_frame)
        self._update()

    def _on_moving(self, message: TFMessage) -> None:
        self._on_tf(message)
        if self.rig.base_from_camera is None:
            # A way through the base's moving parent would join two estimates of the motion, and be no mount.
            bases = {self._in_namespace.base_frame, self._as_given.base_frame.lstrip("/")}
            edges = [edge for edge in message.transforms if edge.child_frame_id.lstrip("/") not in bases]
            self._tree.add(TFMessage(transforms=edges))
            self._update()

    def _on_static(self, message: TFMessage) -> None:
        self._on_tf(message)
        self._tree.add(message)
        self._update()

    def _update(self) -> None:
        """The base frame takes the namespace's prefix, unless the robot's TF has the camera on the plain one."""
        choices = [(self._tree.rig(*self._frames, each), each) for each in (self._in_namespace, self._as_given)]
        self.rig, settings = max(choices, key=lambda choice: choice[0].base_from_camera is not None)
        self.base_frame = settings.base_frame.lstrip("/")
        self._node.health.report("mount", self.rig.warning)
        if self._tree.parent(self._frames[0]):
            self._node.progress.known.add("tf")
