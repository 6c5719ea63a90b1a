"""A rendered drive, frame by frame or as a recording."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from ccn_vo import trouble
from ccn_vo.recordings.recording import Recording, Truth
from ccn_vo.render.motion import Motion, base_from_camera
from ccn_vo.render.route import SIGHT_M
from ccn_vo.render.sensor import Sensor
from ccn_vo.render.spec import DriveSpec
from ccn_vo.render.street import build_street
from ccn_vo.render.surfaces import Surfaces, joined
from ccn_vo.render.vehicles import moving_vehicles, own_vehicle
from ccn_vo.render.view import View
from ccn_vo_common.arrays import Array
from ccn_vo_common.frames import Calibration, Frame
from ccn_vo_common.geometry import rigid

_FIRST_STAMP_NS = 1_700_000_000 * 10**9
_SMALLEST_ANGLE = 1 / 600
"""Surfaces narrower than this, about a pixel, would only flicker."""


class Drive:
    """Renders any frame on demand. True poses are in the street's frame (z up), which drives of one street share."""

    def __init__(self, spec: DriveSpec) -> None:
        self.spec = spec
        self._motion, self._sensor, self._mount = Motion(spec), Sensor(spec), base_from_camera(spec)
        self._times_s = np.arange(max(1, round(self._motion.duration_s * spec.rate_hz))) / spec.rate_hz
        self.world_from_camera = np.array([self._motion.world_from_base(time) for time in self._times_s]) @ self._mount
        stamps_ns = _FIRST_STAMP_NS + np.round(self._times_s * 1e9).astype(np.int64)
        self.truth = Truth(stamps_ns, self.world_from_camera, self._motion.speed_mps(self._times_s))

    def __len__(self) -> int:
        return len(self._times_s)

    def frame(self, index: int) -> Frame:
        surfaces, pose, baseline_m = self._surfaces(index), self.world_from_camera[index], self.spec.baseline_m
        poses = [pose] if baseline_m is None else [pose, pose @ rigid(np.eye(3), (baseline_m, 0.0, 0.0))]
        views = (View(surfaces, self.spec.camera, pose) for pose in poses)
        left, *right = (self._sensor.expose(view.radiance(), index, side) for side, view in enumerate(views))
        return Frame(int(self.truth.stamps_ns[index]), left, right[0] if right else None)

    def frames(self) -> Iterator[Frame]:
        return map(self.frame, range(len(self)))

    def depth_m(self, index: int) -> Array:
        """The left camera's z at each pixel's centre, moving vehicles included."""
        return View(self._surfaces(index), self.spec.camera, self.world_from_camera[index]).depth_m()

    def recording(self) -> Recording:
        spec = self.spec
        return Recording(
            name=f"rendered-{spec.route}-{spec.seed}",
            frames=self.frames,
            frame_count=len(self),
            left=Calibration.rectified(spec.camera),
            right=None if spec.baseline_m is None else Calibration.rectified(spec.camera, spec.baseline_m),
            base_from_camera=self._mount,
            camera_height_m=spec.height_m,
            truth=self.truth,
        )

    @cached_property
    def _street(self) -> tuple[Surfaces, Array, Array]:
        """The still surfaces, their centres, and from how far each is drawn."""
        street = self._sensor.lit(build_street(self.spec, self._motion.route))
        sides_m = np.linalg.norm([street.side_u, street.side_v], axis=2)
        range_m = np.minimum(sides_m.min(axis=0) / _SMALLEST_ANGLE, SIGHT_M) + 2 * sides_m.max(axis=0)
        return street, street.corner + (street.side_u + street.side_v) / 2, range_m

    def _surfaces(self, index: int) -> Surfaces:
        (street, centres, range_m), pose = self._street, self.world_from_camera[index]
        offsets = centres - pose[:3, 3]
        near = street.take(np.flatnonzero(np.einsum("ij,ij->i", offsets, offsets) < range_m**2))
        moving = self._sensor.lit(moving_vehicles(self.spec, self._motion, self._times_s[index]))
        return joined(moving, near, *([own_vehicle(self.spec, pose)] if self.spec.bonnet else []))


def render_drive(spec: DriveSpec) -> Recording:
    return Drive(spec).recording()


def demo() -> Recording:
    """Sixteen seconds through a corner to a stop and off again, with a blurred and a blocked stretch."""
    speeds = ((0.0, 8.0), (2.5, 10.0), (5.0, 6.5), (8.0, 6.5), (10.0, 9.0), (13.0, 0.0), (14.0, 0.0), (16.0, 4.0))
    recording = render_drive(DriveSpec(seed=1, duration_s=16.0, speed_mps=speeds))
    recording = trouble.spoiled(recording, range(20, 26), trouble.blurred)
    return replace(trouble.spoiled(recording, range(90, 98), trouble.blocked), name="demo")
