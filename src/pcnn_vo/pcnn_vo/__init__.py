"""Stereo odometry and place recognition on SURF and a pulse-coupled network."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pcnn_vo.settings import OdometrySettings

if TYPE_CHECKING:
    from pcnn_vo.odometry import Odometry
    from pcnn_vo.result import OdometryResult, Scene

__all__ = ["Odometry", "OdometryResult", "OdometrySettings", "Scene"]
_LAZY = {"Odometry": "odometry", "OdometryResult": "result", "Scene": "result"}


def __getattr__(name: str) -> Any:
    """Reading the settings should not load numba."""
    if name not in _LAZY:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
