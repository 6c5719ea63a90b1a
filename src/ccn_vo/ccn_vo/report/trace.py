"""What the report and the summary need beyond frames.csv, kept small however long the run."""

import math
import re
from array import array
from dataclasses import dataclass, field

from ccn_vo.results import FrameResult
from ccn_vo_common.speed import Histogram

MOST_COLUMNS = 1024


@dataclass
class Trace:
    frames: int = 0
    camera_height_m: float | None = None
    milliseconds: dict[str, "array[float]"] = field(default_factory=dict)
    """Per stage and frame; NaN where the stage did not run."""
    histograms: list[tuple[Histogram | None, Histogram | None]] = field(default_factory=list)
    """Raw and filtered, of every `stride`-th frame."""
    stride: int = 1
    _warnings: dict[str, str] = field(default_factory=dict)

    def add(self, result: FrameResult) -> None:
        if self.frames % self.stride == 0:
            self.histograms.append((result.histogram, result.filtered_histogram))
        if len(self.histograms) > MOST_COLUMNS:
            self.histograms, self.stride = self.histograms[::2], 2 * self.stride
        for stage in result.milliseconds:
            if stage not in self.milliseconds:
                self.milliseconds[stage] = array("f", [math.nan] * self.frames)
        for stage, each in self.milliseconds.items():
            each.append(result.milliseconds.get(stage, math.nan))
        for warning in result.warnings:
            self._warnings[re.sub(r"[\d.+-]+", "", warning)] = warning
        self.camera_height_m = result.camera_height_m or self.camera_height_m
        self.frames += 1

    @property
    def warnings(self) -> list[str]:
        """The latest of each kind, where those that differ only in their numbers are of one kind."""
        return list(self._warnings.values())
