"""What the three cores tell each other about speed."""

from dataclasses import dataclass

from ccn_vo_common.arrays import Array


@dataclass(frozen=True)
class Histogram:
    """Evidence for each range of forward speed: n + 1 rising edges in m/s, and n values of at least zero."""

    bin_edges: Array
    values: Array


@dataclass(frozen=True)
class Speed:
    """The vehicle's forward speed at one instant."""

    stamp_s: float
    speed_mps: float
    variance: float
