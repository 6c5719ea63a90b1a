"""The complex cell network (10), integrated by implicit Euler steps: its summing neuron is far too stiff for others."""

import math

import numpy as np

from ccn_vo_common.arrays import Array
from ccn_vo_common.jit import inner, kernel

_FINE_STEP = 0.05
_MOST_STEPS = 32
_LONGEST_STEP = 1.0  # Keeps the explicit taps stable. After 32 such steps the network has settled.
_FAINTEST = 1e-12


@kernel
def advance(v: Array, v_sum: float, h: Array, duration: float, g0: Array, g1: float, g2: float) -> float:
    """Take v through `duration` time units of the constant input h, in place, and return the new v_sum."""
    duration = min(duration, _MOST_STEPS * _LONGEST_STEP)
    steps = min(max(math.ceil(duration / _FINE_STEP), 1), _MOST_STEPS)
    own_gain, drive = min(g0[len(g0) // 2], 1.0), np.empty(len(v))
    for _ in range(steps):
        _explicit_drive(v, h, g0, own_gain, drive)
        v_sum = _implicit_step(v, v_sum, drive, duration / steps, own_gain, g1, g2)
    # Without input the state fades for ever but keeps its mode, which floating point would in the end lose.
    if 0.0 < v_sum < _FAINTEST:
        for i in range(len(v)):
            v[i] = v[i] / v_sum * _FAINTEST
        return _FAINTEST
    return v_sum


@inner
def _explicit_drive(v: Array, h: Array, g0: Array, own_gain: float, drive: Array) -> None:
    """h + v * g0 of (10a), less the part of each neuron's own excitation that is solved for."""
    reach = len(g0) // 2
    for i in range(len(v)):
        drive[i] = h[i] + (g0[reach] - own_gain) * v[i]
    for distance in range(1, reach + 1):
        for i in range(len(v) - distance):
            drive[i] += g0[reach + distance] * v[i + distance]
            drive[i + distance] += g0[reach - distance] * v[i]


@inner
def _implicit_step(v: Array, v_sum: float, drive: Array, dt: float, own_gain: float, g1: float, g2: float) -> float:
    """Solve (10a) and (10b) at the step's end; update v in place and return v_sum.

    Given v_sum, each neuron is the larger of its values with the ReLU off and on. That leaves one convex, piecewise
    linear equation in v_sum, which Newton's method solves exactly once no further neuron switches off.
    """
    off, on, tracking = 1.0 / (1.0 + dt), 1.0 / (1.0 + dt * (1.0 - own_gain)), dt * g2
    new_sum, was_active = 0.0, len(v) + 1
    while True:
        total, active = 0.0, 0
        for i in range(len(v)):
            is_active = (v[i] + dt * (drive[i] - g1 * new_sum)) * on > v[i] * off
            total += (v[i] + dt * drive[i]) * on if is_active else v[i] * off
            active += is_active
        if active >= was_active:
            break
        new_sum, was_active = (v_sum + tracking * total) / (1.0 + tracking * (1.0 + active * dt * g1 * on)), active
    for i in range(len(v)):
        v[i] = max((v[i] + dt * (drive[i] - g1 * new_sum)) * on, v[i] * off)
    return new_sum
