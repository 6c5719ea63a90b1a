"""Naming the scenes of a taught route on another pass, and not naming them on other streets."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from ccn_vo.bench.context import BenchContext, Table
from ccn_vo.bench.timing import timed
from ccn_vo.recordings import open_recording
from ccn_vo.recordings.recording import Recording
from ccn_vo.render import Drive, DriveSpec, render_drive
from ccn_vo_common.arrays import Array, Gray
from ccn_vo_common.camera import Camera
from pcnn_vo import Odometry, OdometryResult, OdometrySettings
from pcnn_vo.features import extract
from pcnn_vo.places.route import Route
from pcnn_vo.places.route_file import save_route
from pcnn_vo.places.signature import signature, thumbnail
from pcnn_vo.places.teaching import SCENE_LENGTH_M, Teacher, learn_scenes
from pcnn_vo.places.verification import finish
from pcnn_vo.smoothing import smooth

_SETTINGS = OdometrySettings()
_DARKER = (255 * 0.6 * (np.arange(256) / 255) ** 1.3).round().astype(np.uint8)
_PLAIN = (1, 1)


def tables(context: BenchContext) -> list[Table]:
    clips = {name: open_recording(context.sequence(name)).rectified() for name in ("00", "raw0039", "03")}
    rows, times = [], []
    for name in ("00",) if context.quick else clips:
        others = chain(*(_images(clip) for other, clip in clips.items() if other != name))
        labels = _labels(clips[name])
        second = (_DARKER[image] for image in _images(clips[name], "right"))
        rows.append(
            [f"{name}, right camera", *_single_images(clips[name], labels, second, labels, others)[1], None, None]
        )
    for seed in (21,) if context.quick else (21, 22):
        spec = DriveSpec(seed=seed, length_m=120.0 if context.quick else 400.0)
        again = replace(spec, start_m=30.0, length_m=(spec.length_m or 0) - 32, speed_mps=9.0, lane_m=3.0, light=seed)
        first, second_drive, elsewhere = Drive(spec), Drive(again), render_drive(replace(spec, seed=seed + 100))
        apart = second_drive.world_from_camera[:, None, :2, 3] - first.world_from_camera[:, :2, 3]
        labels = _labels(first.recording())
        truth = labels[np.linalg.norm(apart, axis=2).argmin(axis=1)]
        recording = second_drive.recording()
        route, shares = _single_images(first.recording(), labels, _images(recording), truth, _images(elsewhere))
        live, false = ([x.scene.name for x in follow(drive, route) if x.scene] for drive in (recording, elsewhere))
        rows.append([f"rendered {seed}, other lane and light", *shares, _share(live, truth), 100 - _share(false, "")])
    for length_m in (30.0, 300.0) if context.quick else (150.0, 1500.0):
        times.append(_look_up(length_m))
    columns = ["Second pass", "MLP, plain", "MLP, pooled", "One image", "False, one image", "Live", "False, live"]
    return [
        Table("Scenes named rightly, and frames of other streets taken for a scene (%)", columns, rows),
        Table("Look-up from a cold start", ["Route (m)", "Places", "Scenes", "MB", "CPU ms"], times),
    ]


def teach(recording: Recording, named: Mapping[int, str] | None = None) -> Route:
    assert recording.stereo
    teacher = Teacher(recording.stereo, _SETTINGS, recording.base_from_camera)
    for frame in recording.frames():
        teacher.step(frame.stamp_ns * 1e-9, frame.left, frame.right)
    return teacher.route(named=named)


def odometry_on(recording: Recording, route: Route) -> Odometry:
    assert recording.stereo
    with tempfile.TemporaryDirectory() as folder:
        save_route(route, _SETTINGS, path := Path(folder, "route"))
        return Odometry(recording.stereo, OdometrySettings(route=str(path)), recording.base_from_camera)


def follow(recording: Recording, route: Route) -> Iterator[OdometryResult]:
    odometry = odometry_on(recording, route)
    return (odometry.step(frame.stamp_ns * 1e-9, frame.left, frame.right) for frame in recording.frames())


def name_scene(route: Route, camera: Camera, image: Gray) -> str:
    """From this image alone, with no odometry; empty for unknown."""
    pose = finish(route.recognise(camera, extract(image, _SETTINGS)))
    place = route.nearest_place(pose.transform) if pose else None
    return "" if pose is None or place is None else route.scene_at(place, pose).name


def _single_images(
    first: Recording, labels: Array, second: Iterable[Gray], truth: Array, others: Iterable[Gray]
) -> tuple[Route, list[float]]:
    starts = np.unique(labels, return_index=True)[1]
    route = teach(first, {int(frame): str(label) for label, frame in enumerate(starts)})
    thumbnails = [thumbnail(smooth(image)) for image in _images(first)]
    plain = learn_scenes(thumbnails, np.arange(len(labels)), starts - 0.5, _PLAIN)
    named = []
    for image in second:
        small = thumbnail(smooth(image))
        guesses = plain.probabilities(signature(small, _PLAIN)), route.classifier.probabilities(signature(small))
        named.append([*(str(guess.argmax()) for guess in guesses), name_scene(route, first.camera, image)])
    false = 100 - _share([name_scene(route, first.camera, image) for image in others], "")
    return route, [*(_share(column, truth) for column in zip(*named, strict=True)), false]


def _look_up(length_m: float) -> list[object]:
    recording = render_drive(DriveSpec(seed=23, length_m=length_m, speed_mps=12.0))
    route, again = teach(recording), render_drive(DriveSpec(seed=23, length_m=25.0, lane_m=3.0, light=1))
    views = [extract(image, _SETTINGS) for image in islice(_images(again), 30)]
    _, timing = timed(lambda view: finish(route.recognise(recording.camera, view)), views * 3)
    return [length_m, len(route.poses), len(route.names), route.places.nbytes / 1e6, timing.cpu_ms]


def _labels(recording: Recording) -> Array:
    """Each frame's scene, by true distance."""
    assert recording.truth and recording.truth.world_from_camera is not None
    steps_m = np.linalg.norm(np.diff(recording.truth.world_from_camera[:, :3, 3], axis=0), axis=1)
    along_m = np.r_[0.0, np.cumsum(steps_m)]
    return (along_m / (along_m[-1] + 1e-6) * round(along_m[-1] / SCENE_LENGTH_M)).astype(int)


def _images(recording: Recording, side: str = "left") -> Iterator[Gray]:
    return (getattr(frame, side) for frame in recording.frames())


def _share(names: Iterable[str], truth: Array | str) -> float:
    return 100 * float(np.mean(np.array(list(names)) == np.asarray(truth).astype(str)))
