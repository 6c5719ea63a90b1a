"""How the vehicle moves along its route."""

import math

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ccn_vo.render.route import Route, plan_route
from ccn_vo.render.spec import DriveSpec
from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.errors import InputError
from ccn_vo_common.geometry import BASE_FROM_OPTICAL, rigid

_TICK_S = 0.01
_TOP_TOWN_SPEED_MPS = 14.0
_SPARE_S = 3.0
"""The motion is known for this long past the last frame, since other vehicles are placed by where we will be."""


class Motion:
    """Distance, speed and pose of the vehicle at any time of the drive."""

    def __init__(self, spec: DriveSpec) -> None:
        self._spec = spec
        longest_s = spec.duration_s if spec.length_m is None else spec.length_m + 60.0
        self._times = np.arange(0.0, longest_s + _SPARE_S, _TICK_S)
        speeds = np.interp(self._times, *_speed_knots(spec, self._times[-1]))
        self._distances = spec.start_m + np.r_[0.0, np.cumsum(speeds[1:] + speeds[:-1])] * _TICK_S / 2
        self._speeds = speeds
        springs = np.hanning(81)
        self._accelerations = np.convolve(np.gradient(speeds, _TICK_S), springs / springs.sum(), "same")
        self.duration_s = spec.duration_s if spec.length_m is None else self._time_to_cover(spec.length_m)
        driven = self._distances[self._times <= self.duration_s + _SPARE_S]
        self.route: Route = plan_route(spec, driven.min(), driven.max())
        random = np.random.default_rng([spec.seed, 1, round(abs(spec.lane_m) * 100)])
        self._bumps_per_m, self._bump_phases = 2 * np.pi / random.uniform(5, 30, (3, 4)), random.uniform(0, 7, (3, 4))

    def distance_m(self, time_s: ArrayLike) -> Array:
        return np.interp(np.asarray(time_s), self._times, self._distances)

    def speed_mps(self, time_s: ArrayLike) -> Array:
        """An inner lane is shorter than the route's own line."""
        stretch = 1.0 - self._spec.lane_m * self.route.curvature_at(self.distance_m(time_s))
        return np.interp(np.asarray(time_s), self._times, self._speeds) * stretch

    def world_from_base(self, time_s: float) -> Transform:
        """The base is on the road below the left camera. Bumps belong to places, so a standing vehicle is still."""
        distance = self.distance_m(time_s)
        x, y, heading = self.route.at(distance, self._spec.lane_m)
        roll, pitch, lift = np.sin(self._bumps_per_m * distance + self._bump_phases).sum(axis=1) * (2e-3, 1.5e-3, 3e-3)
        roll += 0.005 * self.speed_mps(time_s) ** 2 * self.route.curvature_at(distance)
        pitch -= 0.003 * np.interp(time_s, self._times, self._accelerations)
        sway = self._spec.sway
        return rigid(_turn(2, heading) @ _turn(1, sway * pitch) @ _turn(0, sway * roll), (x, y, sway * lift))

    def _time_to_cover(self, length_m: float) -> float:
        covered = np.abs(self._distances - self._spec.start_m) >= length_m
        if not covered.any():
            raise InputError(f"the drive is too slow to cover {length_m:g} m: give duration_s in place of length_m")
        return float(self._times[covered.argmax()])


def base_from_camera(spec: DriveSpec) -> Transform:
    aim = _turn(2, math.pi * spec.facing_back) @ _turn(1, math.radians(spec.pitch_deg))
    return rigid(aim, (0.0, 0.0, spec.height_m)) @ BASE_FROM_OPTICAL


def _turn(axis: int, angle: ArrayLike) -> Array:
    return cv2.Rodrigues(np.eye(3)[axis] * angle)[0]


def _speed_knots(spec: DriveSpec, duration_s: float) -> Array:
    if spec.speed_mps is None:
        return np.array(_town_driving(spec, duration_s)).T
    return np.array(spec.speed_mps if isinstance(spec.speed_mps, tuple) else [(0.0, spec.speed_mps)]).T


def _town_driving(spec: DriveSpec, duration_s: float) -> list[tuple[float, float]]:
    """A driver who changes pace every few seconds, stops now and then, and slows for the corner ahead."""
    reach_m = spec.start_m + (spec.length_m or _TOP_TOWN_SPEED_MPS * duration_s)
    route, random = plan_route(spec, spec.start_m, reach_m), np.random.default_rng([spec.seed, 2])
    step_s, ahead_m = 0.25, np.arange(0.0, 30.0, 3.0)
    distance, speed = spec.start_m, random.uniform(6.0, 10.0)
    knots, wish, until_s = [(0.0, speed)], speed, 3.0
    while (time_s := knots[-1][0]) < duration_s and distance < reach_m + _TOP_TOWN_SPEED_MPS * _SPARE_S:
        if time_s >= until_s:
            wish = 0.0 if wish > 0 and random.random() < 0.15 else random.uniform(6.0, _TOP_TOWN_SPEED_MPS)
            until_s = time_s + random.uniform(5.0, 8.0)
        cornering = np.sqrt(2.5 / (np.abs(route.curvature_at(distance + ahead_m)).max() + 1e-6))
        change = min(wish, cornering) - speed
        speed += np.clip(change if wish == 0 else change * step_s, -2.5 * step_s, 1.8 * step_s)
        distance += speed * step_s
        knots.append((time_s + step_s, speed))
    return knots
