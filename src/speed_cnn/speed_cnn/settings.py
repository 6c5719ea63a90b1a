"""Settings of the speed estimator."""

from dataclasses import dataclass

import numpy as np

from ccn_vo_common.arrays import Array
from ccn_vo_common.errors import InputError
from ccn_vo_common.settings import Settings, setting
from ccn_vo_common.speed import DEFAULT_BINS, DEFAULT_RANGE_MPS, MAX_BINS


@dataclass(frozen=True)
class SpeedSettings(Settings):
    camera_height: float = setting(
        0.0, "Height of the camera above the road; 0 takes it from TF or from stereo", unit="m", bounds=(0.0, 10.0)
    )
    bins: int = setting(DEFAULT_BINS, "Number of bins in the speed histogram", bounds=(2, MAX_BINS))
    min_speed: float = setting(DEFAULT_RANGE_MPS[0], "Lower edge of the first bin", unit="m/s", bounds=(-100.0, 100.0))
    max_speed: float = setting(DEFAULT_RANGE_MPS[1], "Upper edge of the last bin", unit="m/s", bounds=(-100.0, 100.0))
    weights: str = setting("", "Weights file from `ccn-vo train`; empty for the shipped one")
    device: str = setting("cpu", "Where the network runs", choices=("cpu", "cuda"))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_speed >= self.max_speed:
            raise InputError(f"setting 'min_speed' ({self.min_speed:g}) must be below 'max_speed' ({self.max_speed:g})")

    @property
    def bin_edges(self) -> Array:
        return np.linspace(self.min_speed, self.max_speed, self.bins + 1)
