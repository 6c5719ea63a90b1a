"""Publishes our two edges of the TF tree, unless their children have parents already."""

from collections import deque

from geometry_msgs.msg import Transform, TransformStamped, Vector3
from tf2_msgs.msg import TFMessage

from ccn_vo_common import arrays
from ccn_vo_common.decoding import stamp_ns
from ccn_vo_common.ros import messages
from ccn_vo_common.ros.node import PipelineNode
from ccn_vo_common.ros.topics import advertise
from ccn_vo_common.ros.transforms import QUEUE

_LISTEN_FIRST_NS = 10**9


class Broadcaster:
    def __init__(self, node: PipelineNode) -> None:
        self._node = node
        self._publisher = advertise(node, TFMessage, "/tf", QUEUE)
        self._sent: deque[tuple] = deque(maxlen=4 * QUEUE)
        self._parents_from_others: dict[str, str] = {}
        self._first_stamp_ns: int | None = None
        self._listening = True

    def hear(self, message: TFMessage) -> None:
        for edge in message.transforms:
            if _identity(edge) not in reversed(self._sent):
                self._parents_from_others[edge.child_frame_id.lstrip("/")] = edge.header.frame_id

    def send(self, stamp: int, edges: list[tuple[str, str, arrays.Transform]]) -> None:
        """Each edge is a parent, a child, and `parent_from_child`."""
        if self._must_listen(stamp):
            return
        free = []
        for parent, child, parent_from_child in edges:
            if other := self._parents_from_others.get(child):
                problem = f"holding back {parent} -> {child} on /tf: '{child}' has the parent '{other}' already"
                self._node.health.report(f"parent of {child}", problem)
            else:
                free.append(_edge(stamp, parent, child, parent_from_child))
        if free:
            self._sent.extend(map(_identity, free))
            self._publisher.publish(TFMessage(transforms=free))

    def _must_listen(self, stamp: int) -> bool:
        """Where others publish on /tf, hear what they say before saying anything."""
        if self._listening:
            self._first_stamp_ns = stamp if self._first_stamp_ns is None else self._first_stamp_ns
            has_company = self._node.count_publishers(self._publisher.topic_name) > 1
            self._listening = has_company and abs(stamp - self._first_stamp_ns) < _LISTEN_FIRST_NS
        return self._listening


def _edge(stamp: int, parent: str, child: str, parent_from_child: arrays.Transform) -> TransformStamped:
    pose = messages.pose(parent_from_child)
    translation = Vector3(x=pose.position.x, y=pose.position.y, z=pose.position.z)
    return TransformStamped(
        header=messages.header(stamp, parent),
        child_frame_id=child,
        transform=Transform(translation=translation, rotation=pose.orientation),
    )


def _identity(edge: TransformStamped) -> tuple:
    """Enough of an edge to know our own when it comes back."""
    return stamp_ns(edge), edge.header.frame_id, edge.child_frame_id, edge.transform.translation.x
