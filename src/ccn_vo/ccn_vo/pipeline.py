"""The three cores over a recording, in the order that the nodes keep.

Within frame k, speed uses the camera height known after odometry k−1, and odometry uses the speed of frame k−1.
So the two do not wait for each other, and overlapping them changes no result.
"""

import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

import numpy as np

from ccn_filter import FilterSettings, SpeedFilter
from ccn_vo.configuration import Config
from ccn_vo.recordings.recording import Recording
from ccn_vo.results import FrameResult
from ccn_vo_common.errors import InputError
from ccn_vo_common.frames import Frame
from ccn_vo_common.height import NO_HEIGHT, height_contradiction
from ccn_vo_common.speed import Speed
from pcnn_vo import Odometry, OdometrySettings
from speed_cnn import SpeedEstimator, SpeedSettings

Result = TypeVar("Result")
FRAMES_AHEAD = 4


def run_pipeline(
    recording: Recording, config: Config | None = None, *, serial: bool = False
) -> Generator[FrameResult, None, None]:
    """Stream a result for each frame. Unless `serial`, decoding, speed and odometry overlap."""
    recording = recording.rectified()
    pipeline = _Pipeline(recording, config or Config())
    frames = recording.frames()
    if serial:
        for frame in frames:
            yield pipeline.result(frame, [task() for task in pipeline.tasks(frame)])
        return

    # With no more threads than cores, and decoding last in the queue, it fills the gaps and holds up no other stage.
    with ThreadPoolExecutor(min(3, os.cpu_count() or 1)) as pool:
        coming = deque([pool.submit(next, frames, None)])
        while len(coming) < FRAMES_AHEAD:
            coming.append(pool.submit(_next_after, coming[-1], frames))
        while upcoming := coming.popleft().result():
            running = [pool.submit(task) for task in pipeline.tasks(upcoming)]
            coming.append(pool.submit(_next_after, coming[-1], frames))
            yield pipeline.result(upcoming, [task.result() for task in running])


def _next_after(previous: Future[Frame | None], frames: Iterator[Frame]) -> Frame | None:
    return previous.result() and next(frames, None)


class _Pipeline:
    def __init__(self, recording: Recording, config: Config) -> None:
        self._recording, self._camera, stereo = recording, recording.camera, recording.stereo
        settings = config.get(OdometrySettings)
        self._given_height_m = config.get(SpeedSettings).camera_height or recording.camera_height_m
        if stereo is None and not self._given_height_m:
            raise InputError(f"{NO_HEIGHT} (--camera-height)")
        if stereo is None and settings.route:
            raise InputError(f"a route needs a stereo pair, but {recording.name} has one camera")
        self._odometry = Odometry(stereo, settings, recording.base_from_camera) if stereo else None
        self._estimator = SpeedEstimator(config.get(SpeedSettings))
        self._filter = SpeedFilter(config.get(FilterSettings))
        self._cores = [core for core in (self._odometry, self._estimator, self._filter) if core]
        self._measured_height_m: float | None = None
        self._speed: Speed | None = None
        self._times: dict[str, float] = {}
        for core in self._cores:
            core.warm_up()

    def tasks(self, frame: Frame) -> list[Callable[[], dict[str, Any]]]:
        """Odometry and speed, which may run at the same time. Each gives its fields of the frame's result."""
        if frame.restart:
            self._speed = None
            for core in self._cores:
                core.reset()
        self._times = {}
        return [partial(self._odometry_step, frame, self._speed), partial(self._speed_step, frame, self._height_m)]

    def result(self, frame: Frame, found: list[dict[str, Any]]) -> FrameResult:
        fields = found[0] | found[1]
        return FrameResult(frame.stamp_ns, camera_height_m=self._height_m, milliseconds=self._times, **fields)

    @property
    def _height_m(self) -> float | None:
        return self._given_height_m or self._measured_height_m

    def _odometry_step(self, frame: Frame, speed: Speed | None) -> dict[str, Any]:
        if self._odometry is None:
            return {}
        result = self._timed("odometry", self._odometry.step, frame.stamp_ns * 1e-9, frame.left, frame.right, speed)
        self._measured_height_m = result.camera_height_m or self._measured_height_m
        contradiction = height_contradiction(self._given_height_m, self._measured_height_m)
        restart = "the clock went back, so the pose started again from the origin" if frame.restart else None
        return {
            "state": result.state,
            "map_from_camera": result.map_from_camera,
            "odom_from_camera": result.odom_from_camera,
            "position_stddev": float(np.sqrt(np.trace(result.map_covariance[:3, :3]))),
            "speed_odometry": result.speed_mps,
            "scene": result.scene,
            "warnings": tuple(filter(None, (restart, contradiction, *result.warnings))),
        }

    def _speed_step(self, frame: Frame, height_m: float | None) -> dict[str, Any]:
        stamp_s, found = frame.stamp_ns * 1e-9, dict[str, Any]()
        if frame.left is not None and height_m:
            rig = self._camera, height_m, self._recording.base_from_camera
            estimate = self._timed("speed_cnn", self._estimator.step, stamp_s, frame.left, *rig)
            found.update(histogram=estimate.histogram, speed_cnn=estimate.speed_mps)
        if filtered := self._timed("filter", self._filter.step, stamp_s, found.get("histogram")):
            self._speed = speed = filtered.speed
            found.update(filtered_histogram=filtered.histogram, speed_stale=filtered.stale)
            found.update(speed_filtered=speed.speed_mps, speed_filtered_stddev=speed.variance**0.5)
        return found

    def _timed(self, stage: str, step: Callable[..., Result], *arguments: Any) -> Result:
        start = time.perf_counter()
        result = step(*arguments)
        self._times[stage] = 1e3 * (time.perf_counter() - start)
        return result
