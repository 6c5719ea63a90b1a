"""The optimised pulse-coupled neural network, equations (1)–(7), and the continuity factor (10)–(13).

Neurons lie in one flat array, so that each equation is one loop in vector lanes. A neuron's neighbours are
`right` and `down` entries away: an image has `right` = 1, and k patches interleaved have `right` = k. The first and
last `right + down` entries, and any others that separate rows, are padding with a stimulus of zero, and never fire.
"""

from typing import NamedTuple

import numpy as np

from ccn_vo_common.arrays import Array
from ccn_vo_common.jit import inner, kernel

_ONE, _HALF = np.float32(1.0), np.float32(0.5)
_DIAGONAL_LINK = np.float32(0.5**0.5)

# Rows of the state array.
THRESHOLD, LINKING, ACTIVITY, OUTPUT, PULSE, WEIGHTED_PULSE, CONTINUITY = range(7)
"""T, L, U, X, Y, Y·X and CF."""


class Network(NamedTuple):
    linking: float = 0.05
    """β"""
    decay: float = 0.8
    """α0"""
    refractory_threshold: float = 20.0
    """V_T"""
    first_threshold: float = 0.7
    iterations: int = 5


@kernel
def new_state(neurons: int) -> Array:
    return np.zeros((CONTINUITY + 1, neurons), np.float32)


@kernel
def rest(state: Array, network: Network) -> None:
    """Before the first iteration nothing has fired."""
    threshold, weighted_pulse = state[THRESHOLD], state[WEIGHTED_PULSE]
    for i in range(len(threshold)):
        threshold[i], weighted_pulse[i] = network.first_threshold, 0.0


@kernel
def iterate(state: Array, stimulus: Array, right: int, down: int, network: Network) -> None:
    """One iteration n: afterwards `state` holds T, L, U, X, Y and CF at n."""
    first, last = right + down, len(stimulus) - right - down
    threshold, linking = state[THRESHOLD, first:last], state[LINKING, first:last]
    activity, output, pulse = state[ACTIVITY, first:last], state[OUTPUT, first:last], state[PULSE, first:last]
    _link(linking, state[WEIGHTED_PULSE], right, down)
    _activate(activity, output, stimulus[first:last], linking, threshold, network.linking)
    _fire(pulse, state[WEIGHTED_PULSE, first:last], threshold, activity, output, network)
    _continuity(state[CONTINUITY, first:last], state[PULSE], right, down)


@inner
def _link(linking: Array, weighted_pulse: Array, right: int, down: int) -> None:
    """(2), (3): L = Σ m·Y·X over the eight neighbours, with m the inverse of their distance."""
    nw, n, ne = weighted_pulse, weighted_pulse[right:], weighted_pulse[2 * right :]
    w, e = nw[down:], ne[down:]
    sw, s, se = nw[2 * down :], n[2 * down :], ne[2 * down :]
    for i in range(len(linking)):
        linking[i] = n[i] + w[i] + e[i] + s[i] + _DIAGONAL_LINK * (nw[i] + ne[i] + sw[i] + se[i])


@inner
def _activate(activity: Array, output: Array, stimulus: Array, linking: Array, threshold: Array, beta: float) -> None:
    """(1), (4): U = S·(1 + β·L), and (5): X = 1 / (1 + exp(T − U))."""
    for i in range(len(activity)):
        u = stimulus[i] * (_ONE + np.float32(beta) * linking[i])
        activity[i], output[i] = u, _ONE / (_ONE + _exp(threshold[i] - u))


@inner
def _exp(z: np.float32) -> np.float32:
    """exp(z) as a cubic in z/16, squared four times. Unlike the library's it vectorises; X is right to 2e-5."""
    w = z * np.float32(1 / 16)
    power = _ONE + w * (_ONE + w * (_HALF + w * np.float32(1 / 6)))
    for _ in range(4):
        power *= power
    return power


@inner
def _fire(
    pulse: Array, weighted_pulse: Array, threshold: Array, activity: Array, output: Array, network: Network
) -> None:
    """(6): Y = 1 where X > ½, which is where U > T, and (7): T = V_T after a pulse, else α0·T."""
    refractory, decay = np.float32(network.refractory_threshold), np.float32(network.decay)
    for i in range(len(pulse)):
        t, x = threshold[i], output[i]
        y = _ONE if activity[i] > t else np.float32(0.0)
        pulse[i], weighted_pulse[i], threshold[i] = y, y * x, y * refractory + (_ONE - y) * decay * t


@inner
def _continuity(continuity: Array, pulse: Array, right: int, down: int) -> None:
    """(10)–(13): CF = |∇Y| / √2. Each difference is 0 or ±1, so the root is 0, √½ or 1, a quadratic in their count."""
    n, w, e, s = pulse[right:], pulse[down:], pulse[down + 2 * right :], pulse[2 * down + right :]
    for i in range(len(continuity)):
        edges = abs(e[i] - w[i]) + abs(s[i] - n[i])
        continuity[i] = edges * (np.float32(2**0.5 - 0.5) - edges * np.float32(0.5**0.5 - 0.5))
