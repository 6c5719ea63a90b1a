"""docs/topics.md, from the nodes themselves: `python -m ccn_vo.ros.topics_page > docs/topics.md`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from rclpy.qos import DurabilityPolicy

from ccn_filter.node import FilterNode
from ccn_vo.bench import Table
from ccn_vo.graph import Arguments
from ccn_vo.ros.player import Player
from ccn_vo.ros.probe import ros_context
from ccn_vo_common.ros.messages import MAX_PATH_POSES
from pcnn_vo.node import OdometryNode
from speed_cnn.node import SpeedNode

_MEANINGS = {
    "left/image": "Or a CompressedImage, here or on `left/image/compressed`. Any QoS.",
    "right/image": "The same.",
    "left/camera_info": "Looked for beside the image topic. Once is enough.",
    "right/camera_info": "The same.",
    "speed/histogram": "One for each frame, once the camera's height is known. All zero where the frame says nothing.",
    "speed/filtered_histogram": "The filter's state.",
    "speed/twist": "`linear.x` of the base frame. It goes on without input, and its variance then grows.",
    "odom": "Never jumps. The twist is in the child frame. It goes on while the cameras are silent.",
    "odom_status": "`tracking`, `coasting` or `lost`, for each `odom`.",
    "pose": "In `map`: corrected after an outage, at a loop, and on a route.",
    "path": f"The corrected drive, in at most {MAX_PATH_POSES} poses, once a second.",
    "landmarks": "The points that are being followed, in `map`.",
    "scene": "Only with a route.",
    "camera_height": "Measured from the road plane, for a speed node that was given none.",
    "/tf": "`odom` → `base_link` and `map` → `odom`, each unless its child has a parent already.",
    "/tf_static": "The camera's mount, its height above `base_footprint`, and the baseline.",
    "/diagnostics": "Problems by name, and `state`, `frames`, `dropped`, `rate_hz` and `compute_ms`.",
    "/clock": "The stamp of each frame. Under a namespace, the launch files move it into that.",
    "progress": "Acknowledges each message, for a player at `rate:=0`.",
    "ground_truth/path": "Where the recording has true poses.",
    "tracks_image": "The left image with its matches.",
    "speed/histogram_image": "The histogram as a picture.",
    "speed/filtered_histogram_image": "The same.",
    "speed/marker": "The speed as text above the vehicle.",
    "scene/marker": "The scene's name, likewise.",
}
_SERVICES = {
    "reset_odom": "Forget the drive, and start at the origin.",
    "reset_odom_to_pose": "The same, at `x`, `y`, `z`, `roll`, `pitch` and `yaw`.",
    "pause_odom": "Ignore the images, and publish nothing.",
    "resume_odom": "Go on.",
}
_INTRODUCTION = """# Topics, services and launch arguments

Written by `python -m ccn_vo.ros.topics_page`. The nodes' parameters are in [settings](settings.md); they are read at
the start. Names without a leading slash are in the namespace. Outputs are reliable, and pictures, markers, `path` and
`landmarks` are made only while something subscribes.
"""


def topics_page() -> str:
    kinds: dict[str, str] = {}
    writers, readers = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    with ros_context({"source": "demo"}):
        nodes = [SpeedNode(), FilterNode(), OdometryNode(), Player()]
        for node in nodes:
            for names, ends in ((writers, node.publishers), (readers, node.subscriptions)):
                for end in ends:
                    topic = end.topic_name if end.topic_name in _MEANINGS else end.topic_name[1:]
                    latched = end.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
                    kinds[topic] = kinds.get(topic) or _type_name(end.msg_type) + ", latched" * latched
                    names[topic].append(node.get_name())
        services = [(one.srv_name, _type_name(one.srv_type)) for one in nodes[2].services if "_odom" in one.srv_name]
        for node in nodes:
            node.destroy_node()

    order = list(_MEANINGS)
    topics = [
        [f"`{topic}`", kinds[topic], _listed(writers[topic]), _listed(readers[topic]), _MEANINGS[topic]]
        for topic in sorted(kinds.keys() - {"parameter_events"}, key=order.index)
    ]
    calls = [[f"`pcnn_vo/{name[2:]}`", kind, _SERVICES[name[2:]]] for name, kind in services]
    tables = [
        Table(
            "Launch arguments", ["Argument", "Default", "Meaning"], _arguments(), "All three launch files take these."
        ),
        Table("Topics", ["Topic", "Type", "From", "To", "Meaning"], topics),
        Table("Services", ["Service", "Type", "Effect"], calls),
    ]
    return "\n".join([_INTRODUCTION, *(table.markdown() for table in tables)])


def _arguments() -> Sequence[Sequence[str]]:
    return [
        [f"`{name}`", str(one.default).lower(), one.description + f" In {one.unit}." * bool(one.unit)]
        for name, one in Arguments.declarations().items()
    ]


def _type_name(kind: Any) -> str:
    return f"`{kind.__module__.partition('.')[0]}/{kind.__name__}`"


def _listed(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(names))


if __name__ == "__main__":
    print(topics_page(), end="")
