"""Time per frame, with the making of the frames left out."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ccn_vo_common.arrays import Array

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Timing:
    each_ms: Array
    """(n, 2): wall time, and the CPU time of all threads."""

    @property
    def wall_ms(self) -> float:
        return float(np.median(self.each_ms[:, 0]))

    @property
    def cpu_ms(self) -> float:
        return float(np.median(self.each_ms[:, 1]))

    @property
    def slowest_in_100_ms(self) -> float:
        return float(np.percentile(self.each_ms[:, 0], 99))


def timed(step: Callable[[Item], Result], items: Iterable[Item]) -> tuple[list[Result], Timing]:
    results, clocks = [], []
    for item in items:
        wall, cpu = time.perf_counter(), time.process_time()
        results.append(step(item))
        clocks.append((time.perf_counter() - wall, time.process_time() - cpu))
    return results, Timing(1e3 * np.array(clocks))


def in_turns(*runs: Callable[[], Timing], rounds: int = 5) -> list[Timing]:
    """Each frame's median over the rounds. A shared machine's pace drifts within seconds, so the runs alternate."""
    clocks = [[run().each_ms for run in runs] for _ in range(rounds)]
    return [Timing(np.median(of_one_run, axis=0)) for of_one_run in zip(*clocks, strict=True)]
