"""ROS parameter files and `--set NAME=VALUE`, read into the settings that the cores take."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from ccn_filter.settings import FilterSettings
from ccn_vo.recordings.settings import RecordingSettings
from ccn_vo_common.errors import InputError
from ccn_vo_common.input_settings import IntakeSettings
from ccn_vo_common.settings import AnySettings, Declaration, Settings, refuse_unknown
from ccn_vo_common.threads import ThreadSettings
from pcnn_vo.node_settings import FrameSettings
from pcnn_vo.settings import OdometrySettings
from speed_cnn.settings import SpeedSettings

NODES: dict[str, tuple[type[Settings], ...]] = {
    "speed_cnn": (SpeedSettings, IntakeSettings, ThreadSettings),
    "ccn_filter": (FilterSettings, ThreadSettings),
    "pcnn_vo": (OdometrySettings, FrameSettings, IntakeSettings, ThreadSettings),
    "player": (RecordingSettings, ThreadSettings),
}
"""The groups of settings that each node takes."""

PRESETS = Path(__file__).parent / "config"


def declarations(*nodes: str) -> dict[str, Declaration]:
    return {name: one for node in nodes for group in NODES[node] for name, one in group.declarations().items()}


@dataclass
class Config:
    given: dict[str, dict[str, Any]] = field(default_factory=lambda: {node: {} for node in NODES})
    """The values that the user chose, by node."""

    def get(self, group: type[AnySettings]) -> AnySettings:
        """One group's settings. A single process has one of each, so the nodes that share it must agree."""
        values: dict[str, Any] = {}
        for node in (node for node, groups in NODES.items() if issubclass(group, groups)):
            for name in self.given[node].keys() & group.declarations().keys():
                if values.setdefault(name, self.given[node][name]) != self.given[node][name]:
                    raise InputError(f"setting '{name}' differs between nodes: choose one value with --set {name}=…")
        return group(**values)

    def set(self, name: str, value: Any) -> None:
        """Set `name` in every node that has it, or `node.name` in one."""
        node, _, name = name.rpartition(".")
        if node and node not in NODES:
            raise InputError(f"unknown node '{node}': the nodes are {', '.join(NODES)}")
        nodes = [node] if node else list(NODES)
        refuse_unknown({name: value}, declarations(*nodes))
        for node in nodes:
            if declaration := declarations(node).get(name):
                self.given[node][name] = declaration.checked(name, typed(value, declaration))

    def as_dict(self) -> dict[str, dict[str, Any]]:
        return {
            node: {name: self.given[node].get(name, one.default) for name, one in declarations(node).items()}
            for node in NODES
        }


def load_config(source: str | Path | None = None, assignments: Iterable[str] | None = None) -> Config:
    """The defaults, then a parameter file or the name of one that ships, then each NAME=VALUE."""
    config = Config()
    if source is not None:
        presets = {path.stem: path for path in PRESETS.glob("*.yaml")}
        path = Path(source) if Path(source).is_file() else presets.get(str(source).removesuffix(".yaml"))
        if path is None:
            raise InputError(f"no config file {source}; those that ship are {', '.join(sorted(presets))}")
        try:
            for name, value in _parameters(yaml.safe_load(path.read_text(encoding="utf-8-sig")) or {}):
                config.set(name, value)
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            raise InputError(f"{path}: {' '.join(str(error).split())}") from error
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not '{assignment}'")
        config.set(name.strip().removesuffix(":"), value.strip())
    return config


def _parameters(document: Any, path: str = "") -> list[tuple[str, Any]]:
    """Names and values in the file's order, as ROS applies them. Namespaces are ignored."""
    if not isinstance(document, dict) or path.count("/") > 16:
        raise InputError("not a ROS parameter file: settings go under '/**:' or a node's name, then 'ros__parameters:'")
    found = []
    for key, value in document.items():
        if key != "ros__parameters":
            found += _parameters(value, f"{path}/{key}")
        elif isinstance(value, dict):
            node = path.rpartition("/")[2].strip("*")
            found += [(f"{node}.{name}", one) for name, one in value.items() if name != "use_sim_time"]
        elif value is not None:
            raise InputError("'ros__parameters' must hold lines of 'name: value'")
    return found


def typed(value: Any, declaration: Declaration) -> Any:
    """Text as the declared type, if it reads as one. PyYAML leaves `1e-3` as text, where ROS sees a number."""
    kind = type(declaration.default)
    if not isinstance(value, str):
        return value
    try:
        return {"true": True, "false": False}[value.lower()] if kind is bool else kind(value)
    except (KeyError, ValueError):
        return value
