"""A complex cell network that turns noisy speed histograms into a steady speed."""

from typing import TYPE_CHECKING, Any

from ccn_filter.settings import FilterSettings

if TYPE_CHECKING:
    from ccn_filter.filter import FilteredSpeed, SpeedFilter

__all__ = ["FilterSettings", "FilteredSpeed", "SpeedFilter"]


def __getattr__(name: str) -> Any:
    """Reading the settings must not cost the import of numba and scipy."""
    if name in __all__:
        from ccn_filter import filter

        return getattr(filter, name)
    raise AttributeError(name)
