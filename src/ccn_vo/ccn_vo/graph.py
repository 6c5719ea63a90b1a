"""The graph of nodes as plain data. Launch files turn it into actions; the demo and the tests, into processes."""

import json
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ccn_vo.configuration import Config, load_config, typed
from ccn_vo_common.errors import InputError
from ccn_vo_common.settings import Settings, refuse_unknown, setting

SPEED = ("speed_cnn", "ccn_filter")
ODOMETRY = ("pcnn_vo",)
PIPELINE = (*SPEED, *ODOMETRY)


@dataclass(frozen=True)
class Playback(Settings):
    source: str = setting("", "A recording to play: `demo`, a bag, or a KITTI or Málaga folder. Empty: live cameras.")
    rate: float = setting(1.0, "Speed of playing; 0 is as fast as the nodes go, losing nothing.", bounds=(0.0, 1000.0))
    loop: bool = setting(False, "Whether to start the recording again at its end.")


@dataclass(frozen=True)
class PlayerSettings(Playback):
    wait_for: str = setting(",".join(PIPELINE), "The nodes that the player waits for, between commas.")


@dataclass(frozen=True)
class Arguments(Playback):
    """The arguments of every launch file."""

    left_image: str = setting("", "The left or only camera's image topic, live or in the bag. Empty: `left/image`.")
    right_image: str = setting("", "The right camera's image topic, live or in the bag. Empty: `right/image`.")
    camera_height: float = setting(0.0, "The camera's height above the road; 0 if unknown.", unit="m")
    config: str = setting("", "A parameter file, or the name of one that ships, such as `paper`.")
    namespace: str = setting("", "A namespace for the nodes, their topics and the frames that they create.")
    use_sim_time: str = setting(
        "auto", "Whether to follow /clock; `auto` does so with a source.", choices=("auto", "true", "false")
    )
    rviz: bool = setting(False, "Whether to open rviz.")

    @classmethod
    def from_text(cls, texts: Mapping[str, str]) -> "Arguments":
        declarations = cls.declarations()
        refuse_unknown(texts, declarations)
        texts = {name: text.lower() if name == "use_sim_time" else text for name, text in texts.items()}
        return cls(**{name: typed(text, declarations[name]) for name, text in texts.items()})

    def load_config(self) -> Config:
        config = load_config(self.config or None)
        if self.camera_height:
            config.set("camera_height", self.camera_height)
        for name in ("left_image", "right_image"):
            if getattr(self, name):
                config.set(name, getattr(self, name))
        return config


@dataclass(frozen=True)
class NodeSpec:
    package: str
    name: str
    """Of the node and of its executable."""
    module: str
    namespace: str
    parameters: dict[str, Any]
    remappings: dict[str, str]

    def command(self) -> list[str]:
        """Starts the node without a built workspace."""
        remappings = {"__ns": self.namespace} | self.remappings
        return [sys.executable, "-m", self.module, *ros_arguments(self.parameters, remappings)]


def ros_arguments(parameters: Mapping[str, Any], remappings: Mapping[str, str]) -> list[str]:
    words = ["--ros-args"]
    for old, new in remappings.items():
        words += ["-r", f"{old}:={new}"]
    for name, value in parameters.items():
        words += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    return words


def graph(arguments: Arguments, nodes: Sequence[str] = PIPELINE, observers: Sequence[str] = ()) -> list[NodeSpec]:
    """The chosen nodes and, last, a player if there is a source. The player waits for `observers` too."""
    config = arguments.load_config()
    namespace = "/" + arguments.namespace.strip("/")
    if not re.fullmatch(r"/|(/[A-Za-z_]\w*)+", namespace, re.ASCII):
        raise InputError(f"setting 'namespace' must be a ROS name, such as robot_1, not {arguments.namespace!r}")
    topics = {side: topic for side in ("left", "right") if (topic := getattr(arguments, f"{side}_image"))}
    use_sim_time = bool(arguments.source) if arguments.use_sim_time == "auto" else arguments.use_sim_time == "true"

    # Each player has its own clock, or two of them would pull one clock back and forth.
    remappings = {"/clock": "clock"} if arguments.source else {f"{side}/image": name for side, name in topics.items()}
    specs = []
    for name in nodes:
        parameters = config.given[name] | {"use_sim_time": use_sim_time}
        if arguments.source:
            parameters.pop("side_by_side", None)  # The player has split the images.
        specs.append(NodeSpec(name, name, f"{name}.node", namespace, parameters, remappings))

    if arguments.source:
        parameters = config.given["player"] | {name: getattr(arguments, name) for name in Playback.declarations()}
        parameters["wait_for"] = ",".join([*nodes, *observers])
        specs.append(NodeSpec("ccn_vo", "player", "ccn_vo.ros.player", namespace, parameters, remappings))
    return specs
