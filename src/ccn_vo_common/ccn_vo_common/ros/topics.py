"""Publishers, and subscriptions that suit whoever publishes."""

from collections.abc import Callable
from typing import Any

# The module that defines these two was renamed after Humble; `rclpy.node` has them in every distribution.
from rclpy.node import Node, PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription


def qos(depth: int, *, reliable: bool = True, latched: bool = False) -> QoSProfile:
    return QoSProfile(
        depth=depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
    )


def advertise(node: Node, kind: type, topic: str, profile: QoSProfile | int = 10) -> Publisher:
    # The executor would visit each default event handler on every wake-up.
    events = PublisherEventCallbacks(use_default_callbacks=False)
    return node.create_publisher(kind, topic, profile, event_callbacks=events)


def subscribe(node: Node, kind: type, topic: str, receive: Callable[[Any], None], profile: QoSProfile) -> Subscription:
    events = SubscriptionEventCallbacks(use_default_callbacks=False)
    return node.create_subscription(kind, topic, receive, profile, event_callbacks=events)


class Follower:
    """A subscription that moves to the first of its sources that is published, with the publisher's QoS.

    No fixed QoS would do: a reliable subscription gets nothing from a best-effort publisher, a best-effort one loses
    large images, and only a latched one gets a message that was sent before it existed.
    """

    def __init__(
        self, node: Node, sources: list[tuple[str, type]], receive: Callable[[Any], None], depth: int, latch: bool
    ) -> None:
        self._node, self._sources, self._receive, self._depth, self._latch = node, sources, receive, depth, latch
        self._choice = (*sources[0], True, False)
        self._subscription = self._subscribe()

    @property
    def topic(self) -> str:
        return self._choice[0]

    def refresh(self) -> None:
        for topic, kind in self._sources:
            publishers = self._node.get_publishers_info_by_topic(topic)
            offers = [one.qos_profile for one in publishers if one.topic_type.endswith(f"/{kind.__name__}")]
            if offers:
                reliable = all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
                latched = self._latch and all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers)
                if (topic, kind, reliable, latched) != self._choice:
                    self._choice = (topic, kind, reliable, latched)
                    self._node.destroy_subscription(self._subscription)
                    self._subscription = self._subscribe()
                return

    def _subscribe(self) -> Subscription:
        topic, kind, reliable, latched = self._choice
        return subscribe(self._node, kind, topic, self._receive, qos(self._depth, reliable=reliable, latched=latched))
