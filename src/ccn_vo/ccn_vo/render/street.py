"""What stands still: road, markings, houses, lamps, parked cars, a skyline and the sky."""

from collections.abc import Callable, Iterator

import numpy as np

from ccn_vo.render.route import SIGHT_M, Route
from ccn_vo.render.spec import DriveSpec
from ccn_vo.render.surfaces import Box, Surfaces, faces, joined, paint
from ccn_vo.render.vehicles import LANE_M, car

Random = np.random.Generator
_LOT_M = 16.0
_HALF_ROAD_M = 1.5 * LANE_M


def build_street(spec: DriveSpec, route: Route) -> Surfaces:
    """Each lot along the route has its own random numbers, so it does not depend on how long the drive is."""
    lots = range(int(np.ceil(route.distance_m[0] / _LOT_M)), int(np.ceil(route.distance_m[-1] / _LOT_M)))
    middle = np.array(route.at(route.distance_m[::20], LANE_M)[:2])

    def along_route(build: Callable[[Route, float, Random], Iterator[Box]], stream: int) -> list[Box]:
        seeds = ([spec.seed, stream, 0 if spec.repeating else lot % 2**32] for lot in lots)
        randoms = map(np.random.default_rng, seeds)
        return [box for lot, random in zip(lots, randoms, strict=True) for box in build(route, lot * _LOT_M, random)]

    standing = [
        box for stream, build in enumerate((_houses, _furniture, _skyline)) for box in along_route(build, stream)
    ]
    clear = [box for box in standing if _clearance_m(box, middle) > _HALF_ROAD_M + 0.3]
    return joined(faces([*clear, *along_route(_markings, 3), *along_route(_road, 4)]), _horizon(spec.seed))


def _clearance_m(box: Box, points: np.ndarray) -> float:
    local = ((points[0] - box.x) + 1j * (points[1] - box.y)) * np.exp(-1j * box.heading)
    return np.maximum(np.abs(local.real) - box.length_m / 2, np.abs(local.imag) - box.width_m / 2).min()


def _place(route: Route, distance_m: float, from_middle_m: float) -> tuple[float, float, float]:
    x, y, heading = route.at(distance_m, LANE_M + from_middle_m)
    return float(x), float(y), float(heading)


def _road(route: Route, start_m: float, random: Random) -> Iterator[Box]:
    asphalt = paint(random, random.uniform(95, 115), random.uniform(0.25, 0.45), random.uniform(0.012, 0.018))
    yield Box(*_place(route, start_m, 0.0), _LOT_M + 6, 2 * _HALF_ROAD_M + 4, 0.0, 0.0, asphalt)


def _markings(route: Route, start_m: float, random: Random) -> Iterator[Box]:
    for ahead_m in (0.0, _LOT_M / 2):
        for side in (-0.5, 0.5):
            place = _place(route, start_m + ahead_m + random.uniform(0, 2), side * LANE_M)
            yield Box(*place, random.uniform(2, 4), 0.14, 0.0, 0.0, paint(random, random.uniform(160, 220), 0.3, 0.015))
    repair = paint(random, random.uniform(60, 130), 0.5, 0.012)
    place = _place(route, start_m + random.uniform(0, _LOT_M), random.uniform(-5, 5))
    yield Box(*place, random.uniform(0.6, 4), random.uniform(0.6, 2), 0.0, 0.0, repair)


def _houses(route: Route, start_m: float, random: Random) -> Iterator[Box]:
    for side in (-1, 1):
        front_m, depth_m = _HALF_ROAD_M + random.uniform(3.5, 11), random.uniform(7, 12)
        length_m, height_m = random.uniform(9, _LOT_M), random.uniform(4, 16)
        windows = random.uniform((0.25, 1.8, 2.6, 0.3, 0.35), (0.7, 4.0, 3.6, 0.7, 0.6))
        wall = paint(random, random.uniform(70, 200), random.uniform(0.25, 0.7), random.uniform(0.015, 0.03), *windows)
        if random.random() < 0.9:
            yield Box(*_place(route, start_m, side * (front_m + depth_m / 2)), length_m, depth_m, 0.0, height_m, wall)
        for _ in range(random.integers(3)):
            bottom_m = float(random.choice([0.0, 0.0, 2.5]))
            place = _place(route, start_m + random.uniform(-4, 4), side * front_m)
            size = random.uniform((1.0, 0.4), (5.0, 3.0))
            porch = paint(random, random.uniform(35, 200), 0.9, random.uniform(0.01, 0.02))
            yield Box(*place, size[0], size[1], bottom_m, bottom_m + random.uniform(0.8, 2.6), porch)


def _furniture(route: Route, start_m: float, random: Random) -> Iterator[Box]:
    for side in (-1, 1):
        if random.random() < 0.6:
            place = _place(route, start_m + random.uniform(0, _LOT_M), side * (_HALF_ROAD_M + 2.8))
            height_m = random.uniform(3, 7)
            yield Box(*place, 0.22, 0.22, 0.0, height_m, paint(random, random.uniform(40, 160), 0.5, 0.01))
            yield Box(*place, 0.3, 0.8, height_m - 0.8, height_m, paint(random, random.uniform(60, 220), 1.0, 0.01))
        for ahead_m in (0.0, _LOT_M / 2):
            if random.random() < 0.35:
                yield from car(*_place(route, start_m + ahead_m + random.uniform(0, 3), side * 6.0), random)


def _skyline(route: Route, start_m: float, random: Random) -> Iterator[Box]:
    x, y, heading = _place(route, start_m, random.choice([-1, 1]) * random.uniform(45, SIGHT_M / 2))
    tower = paint(random, random.uniform(100, 180), 0.4, 0.08, 0.6, 4.0, 3.5, 0.6, 0.5)
    size = random.uniform(12, 25, 2)
    yield Box(x, y, heading + random.uniform(0, 1.5), size[0], size[1], 0.0, random.uniform(10, 35), tower)


def _horizon(seed: int) -> Surfaces:
    """Rough ground, inside a box of hills and a larger one of clouds whose walls face inwards."""
    random, size_m = np.random.default_rng([seed, 5]), 1e5
    ground = faces([Box(0.0, 0.0, 0.1, 2 * size_m, 2 * size_m, 0.0, 0.0, paint(random, 120.0, 0.5, 0.03))])
    hills = faces([Box(0.0, 0.0, 0.0, size_m, size_m, 0.0, 0.02 * size_m, paint(random, 150.0, 0.3, 60.0))])
    sky = faces([Box(0.0, 0.0, 0.0, 2 * size_m, 2 * size_m, 0.0, size_m, paint(random, 235.0, 0.06, 600.0))])
    corner, side_u, side_v, paints = joined(hills.take(np.arange(1, 5)), sky)
    return joined(ground, Surfaces(corner + side_u, -side_u, side_v, paints))
