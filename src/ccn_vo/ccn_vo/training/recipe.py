"""How long to train, and on how much."""

from dataclasses import dataclass, replace

from ccn_vo_common.errors import InputError


@dataclass(frozen=True)
class Recipe:
    network: str
    from_scratch: bool
    steps: int | None
    """None for the paper's 25 epochs."""
    batch: int
    learning_rate: float
    pairs: int
    """Examples made from each frame of the recordings, on average."""
    rendered: int
    """Rendered drives. Half of each batch comes from them, so that no one rig or road is learnt by heart."""
    seed: int = 0


FINE_TUNE = Recipe("road", False, steps=400, batch=64, learning_rate=2e-4, pairs=4, rendered=30)
FROM_SCRATCH = Recipe("road", True, steps=12000, batch=64, learning_rate=4e-3, pairs=24, rendered=1200)
PAPER = Recipe("paper", True, steps=None, batch=32, learning_rate=1e-4, pairs=1, rendered=0)


def choose_recipe(network: str, from_scratch: bool, **changes: float | None) -> Recipe:
    if network not in ("road", "paper"):
        raise InputError(f"--network must be road or paper, not '{network}'")
    if network == "paper" and (changes.get("pairs") or changes.get("rendered")):
        raise InputError("the paper's network learns from the frames as they are: leave out --pairs and --rendered")
    recipe = PAPER if network == "paper" else FROM_SCRATCH if from_scratch else FINE_TUNE
    return replace(recipe, **{name: value for name, value in changes.items() if value is not None})  # type: ignore[arg-type]
