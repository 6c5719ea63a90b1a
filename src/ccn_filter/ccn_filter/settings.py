"""The filter's settings. Symbols in brackets are the paper's."""

from dataclasses import dataclass

from ccn_vo_common.errors import InputError
from ccn_vo_common.settings import Settings, setting


@dataclass(frozen=True)
class FilterSettings(Settings):
    time_scale_s: float = setting(
        0.7, "One time unit of the network. Longer outlasts longer disturbances.", unit="s", bounds=(0.001, 100.0)
    )
    motion_model: bool = setting(
        True, "Carry the network's state along with the vehicle's acceleration. Off gives the winning bin's centre."
    )
    acceleration_stddev: float = setting(
        2.0, "How hard the vehicle typically speeds up and brakes.", unit="m/s²", bounds=(0.01, 100.0)
    )
    stale_after_s: float = setting(
        0.5, "Time without evidence after which the speed is marked stale.", unit="s", bounds=(0.0, 3600.0)
    )

    kernel_width: int = setting(1, "Taps of the local kernel (g0); odd.", unit="bins", bounds=(1, 31))
    max_activity: float = setting(3.2, "Bound on each neuron (M_v), for inputs of at most 1.", bounds=(0.01, 1000.0))
    input_margin: float = setting(0.1, "Lead of the input's mode that is sure to win (δ).", bounds=(0.001, 1.0))
    sum_tolerance: float = setting(1.6, "Bound on the summing neuron's error (b).", bounds=(0.001, 1000.0))
    bound_rate: float = setting(100.0, "How fast a neuron may approach its bound (c1).", bounds=(0.001, 1e6))
    tracking_rate: float = setting(
        0.0, "How fast the summing neuron's error may approach its bound (c3, c4); 0 suits the bins.", bounds=(0.0, 1e9)
    )

    excitation_gain: float = setting(0.0, "A fixed g0; 0 designs the gains.", bounds=(0.0, 2.0))
    inhibition_gain: float = setting(0.0, "A fixed g1; 0 designs the gains.", bounds=(0.0, 1000.0))
    tracking_gain: float = setting(0.0, "A fixed g2; 0 designs the gains.", bounds=(0.0, 1e9))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.kernel_width % 2 == 0:
            raise InputError(f"setting 'kernel_width' must be odd, not {self.kernel_width}")
        fixed = (self.excitation_gain, self.inhibition_gain, self.tracking_gain)
        if any(fixed) and not all(fixed):
            raise InputError("set all of 'excitation_gain', 'inhibition_gain' and 'tracking_gain', or none")
        if any(fixed) and self.kernel_width != 1:
            raise InputError("setting 'kernel_width' must be 1 where 'excitation_gain' is fixed")
