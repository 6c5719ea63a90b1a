"""A node's acknowledgement of every message, which lets a player replay without loss."""

from ccn_vo_msgs.msg import Progress
from rclpy.node import Node

from ccn_vo_common.ros.topics import advertise

TOPIC = "progress"
NOTHING_YET = -1


class ProgressReport:
    """Each report holds the whole state, so one that is lost or comes late does no harm."""

    def __init__(self, node: Node) -> None:
        self.known: set[str] = set()
        self.inputs: dict[str, int] = {}
        self.outputs: dict[str, int] = {}
        self._node = node
        self._publisher = advertise(node, Progress, TOPIC, 1)

    def tick(self) -> None:
        if self.is_awaited:
            for topic in self.outputs:
                readers = self._node.get_subscriptions_info_by_topic(self._node.resolve_topic_name(topic))
                self.known.update(f"{reader.node_name} reads {topic}" for reader in readers)
            self.publish()

    @property
    def is_awaited(self) -> bool:
        return self._publisher.get_subscription_count() > 0

    def publish(self) -> None:
        if self.is_awaited:
            self._publisher.publish(self.message())

    def message(self) -> Progress:
        return Progress(
            node=self._node.get_name(),
            known=list(self.known),
            inputs=list(self.inputs),
            input_stamps=list(self.inputs.values()),
            outputs=list(self.outputs),
            output_stamps=list(self.outputs.values()),
        )
