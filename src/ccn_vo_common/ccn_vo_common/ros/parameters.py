"""Settings as ROS parameters."""

from collections.abc import Iterable

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node

from ccn_vo_common.settings import Declaration, Settings, refuse_unknown

_OF_RCLPY = ("use_sim_time", "start_type_description_service")


def declare(node: Node, groups: Iterable[type[Settings]]) -> dict[type[Settings], Settings]:
    """Declare every setting on a node that has declared its overrides, and refuse those that are unknown or bad."""
    given = {
        name: node.get_parameter(name).value for name in node.get_parameters_by_prefix("") if name not in _OF_RCLPY
    }
    refuse_unknown(given, {name: one for group in groups for name, one in group.declarations().items()})
    for name in given:
        node.undeclare_parameter(name)

    chosen = {}
    for group in groups:
        chosen[group] = group(**{name: given[name] for name in given.keys() & group.declarations().keys()})
        for name, declaration in group.declarations().items():
            node.declare_parameter(name, getattr(chosen[group], name), _descriptor(declaration), ignore_override=True)
    return chosen


def _descriptor(declaration: Declaration) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(
        description=declaration.description + (f" In {declaration.unit}." if declaration.unit else ""),
        additional_constraints=f"One of {', '.join(declaration.choices)}." if declaration.choices else "",
        read_only=True,
    )
    if declaration.bounds:
        low, high = declaration.bounds
        if isinstance(declaration.default, float):
            descriptor.floating_point_range = [FloatingPointRange(from_value=float(low), to_value=float(high))]
        else:
            descriptor.integer_range = [IntegerRange(from_value=int(low), to_value=int(high))]
    return descriptor
