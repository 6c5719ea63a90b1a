"""The graph of nodes as `launch` actions."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_directory
from launch.action import Action
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node

from ccn_vo.graph import Arguments, NodeSpec, graph
from ccn_vo_common.ros.node import BAD_INPUT_STATUS, prefixed
from ccn_vo_common.settings import refuse_unknown


def describe(nodes: Sequence[str]) -> LaunchDescription:
    declared = [
        DeclareLaunchArgument(name, default_value=str(one.default).lower(), description=one.description)
        for name, one in Arguments.declarations().items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=_actions, args=[nodes])])


def _actions(context: LaunchContext, nodes: Sequence[str]) -> list[Action]:
    if "ccn_vo" in sys.argv:  # Otherwise another package's file includes ours, and the arguments are its own.
        refuse_unknown(dict.fromkeys(word.partition(":=")[0] for word in context.argv), Arguments.declarations())
    arguments = Arguments.from_text({name: context.launch_configurations[name] for name in Arguments.declarations()})
    specs = graph(arguments, nodes)
    return [_node(spec, arguments) for spec in specs] + ([_rviz(specs[len(nodes) - 1])] if arguments.rviz else [])


def _node(spec: NodeSpec, arguments: Arguments) -> Node:
    is_player = spec.name == "player"

    def on_exit(event: Any, context: LaunchContext) -> Action | None:
        is_over = event.returncode == BAD_INPUT_STATUS or (is_player and not arguments.rviz)
        return Shutdown(reason=f"{spec.name} has ended") if is_over and not context.is_shutdown else None

    return Node(
        package=spec.package,
        executable=spec.name,
        namespace=spec.namespace if arguments.namespace else None,
        parameters=[spec.parameters],
        remappings=list(spec.remappings.items()),
        output="screen",
        respawn=not is_player,
        respawn_delay=1.0,
        on_exit=on_exit,
    )


def _rviz(like: NodeSpec) -> Node:
    layout = Path(get_package_share_directory("ccn_vo")) / "config" / "pipeline.rviz"
    return Node(
        package="rviz2",
        executable="rviz2",
        namespace=like.namespace.strip("/") or None,
        arguments=["-d", str(layout), "-f", prefixed(like.namespace, like.parameters.get("map_frame", "map"))],
        parameters=[{"use_sim_time": like.parameters["use_sim_time"]}],
        remappings=list(like.remappings.items()),
    )
