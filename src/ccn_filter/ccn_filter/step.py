"""The filter's step: the network decides which speed to believe, and the motion model keeps it up with the vehicle.

It is one kernel, because between two images the caches are cold and every call into NumPy costs more than all of this.
"""

import math
from typing import Any

import numpy as np

from ccn_filter.bins import bump_between, carry, inside, winning_bin, winning_speed
from ccn_filter.dynamics import advance
from ccn_filter.motion import MOTION, correct, predict, restart, speed_of, variance_of
from ccn_vo_common.arrays import Array
from ccn_vo_common.jit import inner, kernel

STATE = np.dtype(
    [
        ("motion", MOTION),
        ("v_sum", float),
        ("unbacked_s", float),  # Since evidence last agreed with the speed.
        *((constant, float) for constant in ("g1", "g2", "time_scale_s", "acceleration_stddev", "motion_model")),
    ]
)

_REACH_STDDEVS = 4.0
_FRESH_STRENGTH = 0.1


@kernel
def step(state: Any, v: Array, edges: Array, g0: Array, h: Array, dt_s: float) -> tuple[float, float, float]:
    """Advance v and one record of `STATE` in place. Returns the speed, its variance and the time without backing."""
    motion, follows_motion = state["motion"], state["motion_model"] != 0.0

    # The motion model carries the network's state to where the speed should be by now.
    before_mps = speed_of(motion)
    predict(motion, dt_s, state["acceleration_stddev"])
    if follows_motion:
        carry(v, edges, before_mps, speed_of(motion))

    # (10): the strongest lasting evidence takes all, and persists.
    state["v_sum"] = advance(v, state["v_sum"], h, dt_s / state["time_scale_s"], g0, state["g1"], state["g2"])

    # Only the bump under the winner is believed. It corrects the model, or restarts it if the winner has jumped.
    (low_mps, high_mps), reach_mps = winning_bin(v, edges), _REACH_STDDEVS * math.sqrt(variance_of(motion))
    speed_mps, variance, strength = bump_between(h, edges, low_mps - reach_mps, high_mps + reach_mps)
    if strength > 0.0 and follows_motion and low_mps - reach_mps < speed_of(motion) < high_mps + reach_mps:
        correct(motion, speed_mps, variance, strength, dt_s)
    elif strength > 0.0:
        restart(motion, speed_mps, variance, strength, state["acceleration_stddev"])
    is_backed = strength > _FRESH_STRENGTH and abs(speed_mps - speed_of(motion)) < reach_mps
    state["unbacked_s"] = 0.0 if is_backed else state["unbacked_s"] + dt_s

    # The network's state follows the correction, and its mode is the answer.
    if follows_motion:
        carry(v, edges, winning_speed(v, edges), speed_of(motion))
    mode_mps = _mode(v, edges, speed_of(motion), follows_motion)
    return mode_mps, variance_of(motion) + (mode_mps - speed_of(motion)) ** 2.0, state["unbacked_s"]


@inner
def _mode(v: Array, edges: Array, model_mps: float, refine: bool) -> float:
    """The winning bin's centre (Definition 2), or the point in it that is nearest to the motion model's speed."""
    low_mps, high_mps = winning_bin(v, edges)
    return inside(model_mps, low_mps, high_mps) if refine else 0.5 * (low_mps + high_mps)
