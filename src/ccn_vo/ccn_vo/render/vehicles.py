"""What moves: traffic, the car ahead, a crossing truck, and parts of our own vehicle."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ccn_vo.render.motion import Motion
from ccn_vo.render.route import SIGHT_M
from ccn_vo.render.spec import DriveSpec
from ccn_vo.render.surfaces import Box, Surfaces, faces, paint
from ccn_vo_common.arrays import Transform

LANE_M = 3.0
_CAR_M = 4.2
_HEADWAY_S = 1.2
_TRUCK_MPS = 6.0
_JAM_SPACING_M = 8.5


def car(x: float, y: float, heading: float, random: np.random.Generator) -> list[Box]:
    tone, roof_m = random.uniform(40, 210), float(random.choice([1.4, 1.5, 1.6, 2.4]))
    return [
        Box(x, y, heading, _CAR_M - 0.8, 1.7, 0.0, 0.3, paint(random, 25.0, 0.6, 0.01)),
        Box(x, y, heading, _CAR_M, 1.8, 0.3, 0.95, paint(random, tone, 0.6, 0.012)),
        Box(x, y, heading, 2.6, 1.6, 0.95, roof_m, paint(random, tone, 0.6, 0.012, 0.3, 0.8, roof_m - 0.95, 0.8, 0.7)),
    ]


def lorry(x: float, y: float, heading: float, random: np.random.Generator) -> list[Box]:
    return [
        Box(x, y, heading, 6.0, 2.3, 0.0, 0.9, paint(random, 30.0, 0.8, 0.01)),
        Box(x, y, heading, 7.0, 2.5, 0.9, random.uniform(2.5, 3.8), paint(random, random.uniform(40, 210), 0.8, 0.015)),
    ]


def moving_vehicles(spec: DriveSpec, motion: Motion, time_s: float) -> Surfaces:
    boxes = _traffic(spec, motion, time_s) if spec.jam_mps is None else _jam(spec, spec.jam_mps, motion, time_s)
    if spec.lead_gap_m is not None:
        ahead_m = motion.distance_m(time_s + _HEADWAY_S) + spec.lead_gap_m + _CAR_M / 2
        x, y, heading = map(float, motion.route.at(ahead_m, spec.lane_m))
        boxes += car(x, y, heading, np.random.default_rng([spec.seed, 6]))
    if spec.truck_at_s is not None:
        # It crosses where we will be only once it has gone by.
        ahead_m = motion.distance_m(spec.truck_at_s + 1.0) + 7.0
        x, y, heading = map(float, motion.route.at(ahead_m, spec.lane_m + _TRUCK_MPS * (time_s - spec.truck_at_s)))
        trailer = paint(np.random.default_rng([spec.seed, 7]), 150.0, 0.9, 0.015)
        boxes.append(Box(x, y, heading + np.pi / 2, 12.0, 2.5, 0.2, 3.8, trailer))
    return faces(boxes)


def _traffic(spec: DriveSpec, motion: Motion, time_s: float) -> list[Box]:
    """Two endless streams: one beside us, one oncoming."""
    if spec.traffic == 0:
        return []
    lanes = [(LANE_M if spec.lane_m < LANE_M / 2 else 0.0, 11.0), (2 * LANE_M, -10.0)]
    return [box for place in _streams(spec, motion, time_s, lanes, 100.0 / spec.traffic, 0.7) for box in car(*place)]


def _jam(spec: DriveSpec, speeds_mps: tuple[float, float], motion: Motion, time_s: float) -> list[Box]:
    lanes = [(spec.lane_m + LANE_M, speeds_mps[0]), (spec.lane_m - LANE_M, speeds_mps[1])]
    places = _streams(spec, motion, time_s, lanes, _JAM_SPACING_M, 0.15)
    return [
        box
        for x, y, heading, random in places
        for box in (lorry if random.random() < 0.3 else car)(x, y, heading, random)
    ]


def _streams(
    spec: DriveSpec, motion: Motion, time_s: float, lanes: list[tuple[float, float]], spacing_m: float, scatter: float
) -> Iterator[tuple[Any, ...]]:
    """Position, heading and own random numbers of each vehicle in sight. A lane is its offset and its speed."""
    sight = min(SIGHT_M / 2, motion.route.distance_m[-1] / 2) / spacing_m
    for stream, (lane_m, speed_mps) in enumerate(lanes):
        nearest = (motion.distance_m(time_s) - speed_mps * time_s) / spacing_m
        for number in range(int(np.floor(nearest - sight)), int(np.ceil(nearest + sight))):
            random = np.random.default_rng([spec.seed, 8, spec.light, stream, number % 2**32])
            distance_m = (number + random.uniform(0, scatter)) * spacing_m + speed_mps * time_s
            yield *map(float, motion.route.at(distance_m, lane_m)), random


def own_vehicle(spec: DriveSpec, world_from_camera: Transform) -> Surfaces:
    """A bonnet across the lowest fifth of the view, and a mast at its side."""
    camera, random = spec.camera, np.random.default_rng([spec.seed, 9])
    right, down, forward = world_from_camera[:3, :3].T
    near_m = 2.0
    half_width_m, bottom_m = near_m * camera.cx / camera.fx, near_m * (camera.height - camera.cy) / camera.fy
    ahead = world_from_camera[:3, 3] + near_m * forward
    return Surfaces(
        np.array(
            [ahead - 3 * right + 0.6 * bottom_m * down - near_m * forward, ahead + 0.6 * half_width_m * right + down]
        ),
        np.array([6 * right, 0.2 * right]),
        np.array([near_m * forward, -4 * down]),
        np.array([paint(random, 120.0, 0.9, 0.004), paint(random, 90.0, 0.9, 0.003)]),
    )
