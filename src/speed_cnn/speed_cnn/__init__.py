"""A small CNN that turns two frames of one camera into a speed histogram."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from speed_cnn.settings import SpeedSettings

if TYPE_CHECKING:
    from speed_cnn.estimator import SpeedEstimate, SpeedEstimator

__all__ = ["SpeedEstimate", "SpeedEstimator", "SpeedSettings"]


def __getattr__(name: str) -> Any:
    """Loaded on first use, so that settings can be read without torch."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module("speed_cnn.estimator"), name)
