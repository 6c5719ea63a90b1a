"""The line that the street follows, on flat ground: x and y in metres, z up."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ccn_vo.render.spec import DriveSpec
from ccn_vo_common.arrays import Array

_STEP_M = 0.1
_CORNER_M = 36.0
SIGHT_M = 300.0
"""The street goes on this far past both ends of a drive."""


@dataclass(frozen=True)
class Route:
    distance_m: Array
    x: Array
    y: Array
    heading: Array
    curvature: Array
    closed: bool

    def at(self, distance_m: ArrayLike, left_m: ArrayLike = 0.0) -> tuple[Array, Array, Array]:
        """x, y and heading of points beside the line."""
        x, y, heading = (self._sample(values, distance_m) for values in (self.x, self.y, self.heading))
        return x - np.sin(heading) * left_m, y + np.cos(heading) * left_m, heading

    def curvature_at(self, distance_m: ArrayLike) -> Array:
        return self._sample(self.curvature, distance_m)

    def _sample(self, values: Array, distance_m: ArrayLike) -> Array:
        along = np.mod(distance_m, self.distance_m[-1]) if self.closed else np.asarray(distance_m)
        return np.interp(along, self.distance_m, values)


def plan_route(spec: DriveSpec, first_m: float, last_m: float) -> Route:
    """A route that covers the given distances, and is the same there however far it goes on."""
    if spec.route == "loop":
        distance: Array = np.linspace(0.0, spec.loop_m, 2 * round(spec.loop_m / _STEP_M / 2) + 1)
        turns = [(share * spec.loop_m - _CORNER_M / 2, _CORNER_M, np.pi / 2) for share in (0.15, 0.35, 0.65, 0.85)]
    else:
        first, last = min(first_m, 0.0) - SIGHT_M, max(last_m, 0.0) + SIGHT_M
        distance = np.arange(round(first / _STEP_M), round(last / _STEP_M)) * _STEP_M
        turns = [] if spec.route == "straight" else _turns(spec, last)
    heading = np.zeros_like(distance)
    for start, length, angle in turns:
        done = np.clip((distance - start) / length, 0.0, 1.0)
        heading += angle * (done - np.sin(2 * np.pi * done) / (2 * np.pi))
    steps = np.diff(distance) * np.exp(0.5j * (heading[1:] + heading[:-1]))
    position = distance[0] + np.r_[0.0, np.cumsum(steps)]
    x, y = position.real.copy(), position.imag.copy()
    return Route(distance, x, y, heading, np.gradient(heading, distance), spec.route == "loop")


def _turns(spec: DriveSpec, last_m: float) -> list[tuple[float, float, float]]:
    """Start, length and angle of each turn. The heading stays near the first, so the street never meets itself."""
    random = np.random.default_rng([spec.seed, 0])
    turns: list[tuple[float, float, float]] = []
    start, heading = random.uniform(25.0, 50.0), 0.0
    while start < last_m:
        if spec.route == "highway":
            length, angle = 200.0, random.uniform(0.1, 0.3)
        elif not turns or random.random() < 0.6:
            length, angle = _CORNER_M, random.uniform(1.3, 1.65)
        else:
            length, angle = 60.0, random.uniform(0.2, 0.5)
        angle *= random.choice([-1.0, 1.0])
        if abs(heading + angle) > 1.7:
            angle = -angle
        turns.append((start, length, angle))
        start, heading = start + length + random.uniform(50.0, 130.0), heading + angle
    return turns
