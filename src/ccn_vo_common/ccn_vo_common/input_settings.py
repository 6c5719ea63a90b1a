"""How pictures, stamps and TF are taken in, by the nodes and the command line alike."""

from dataclasses import dataclass

from ccn_vo_common.settings import Settings, setting


@dataclass(frozen=True)
class IntakeSettings(Settings):
    rectify: str = setting(
        "auto",
        "Whether to rectify images with K, D and R. auto tells by the rows of a pair, or by one camera's topic name.",
        choices=("auto", "always", "never"),
    )
    side_by_side: bool = setting(False, "The left image holds both views, the left one first.")
    pair_within_ms: float = setting(
        8.0, "Largest difference between the stamps of a stereo pair.", unit="ms", bounds=(0.0, 100.0)
    )
    base_frame: str = setting("base_link", "The vehicle's frame; +x is forward.")
    ground_frame: str = setting("base_footprint", "A frame on the road, from which TF gives the camera's height.")
