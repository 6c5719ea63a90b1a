"""The geometry of the report's SVG charts. Importing a plotting library would take longer than a short run."""

import base64
import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from ccn_vo_common.arrays import Array

MOST_POINTS = 2000


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    pixels: tuple[float, float]
    """Where `low` and `high` are drawn."""

    def place(self, values: Array | float) -> Array:
        return np.asarray(np.interp(values, (self.low, self.high), self.pixels).round(1))

    def ticks(self) -> list[tuple[str, float]]:
        """Labels and places of round values, some 30 pixels apart or more."""
        least = (self.high - self.low) / min(10, abs(self.pixels[1] - self.pixels[0]) / 30)
        decade = 10.0 ** math.floor(math.log10(least))
        step = next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= least)
        values = step * np.arange(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(f"{value:g}", float(self.place(value))) for value in values]


@dataclass
class Chart:
    """A plot area with lines and shapes on it. Each has a style, which is a CSS class of the template."""

    x: Axis
    y: Axis
    paths: list[tuple[str, str, str]] = field(default_factory=list)
    """Legend text, style and SVG path data."""
    marks: list[tuple[str, float, float]] = field(default_factory=list)
    picture: str = ""

    def line(self, label: str, style: str, x: Array, y: Array) -> None:
        if np.isfinite(y).any():
            self.paths.append((label, f"line {style}", self._path(x, y)))

    def band(self, label: str, style: str, x: Array, low: Array, high: Array) -> None:
        if (known := np.isfinite(low)).any():
            outline = np.r_[x[known], x[known][::-1]], np.r_[low[known], high[known][::-1]]
            self.paths.append((label, f"area {style}", self._path(*outline) + "Z"))

    def shade(self, label: str, style: str, x: Array, where: Array) -> None:
        """Shade the whole height over each stretch in which `where` holds."""
        edges = np.flatnonzero(np.diff(np.r_[False, where, False])).reshape(-1, 2)[:MOST_POINTS]
        bottom, top = self.y.pixels
        stretches = self.x.place(x[np.maximum(edges - 1, 0)])
        if data := "".join(f"M{start},{bottom}V{top}H{end}V{bottom}Z" for start, end in stretches):
            self.paths.append((label, f"area {style}", data))

    def mark(self, text: str, x: float, y: float) -> None:
        self.marks.append((text, float(self.x.place(x)), float(self.y.place(y))))

    def heat(self, values: Array) -> None:
        """Fill the plot area with (columns, rows) values, the first row lowest."""
        levels = 255 * np.sqrt(values.T[::-1] / max(values.max(), 1e-9))
        png = cv2.imencode(".png", cv2.applyColorMap(levels.astype(np.uint8), cv2.COLORMAP_MAGMA))[1]
        self.picture = "data:image/png;base64," + base64.b64encode(png.tobytes()).decode()

    def _path(self, x: Array, y: Array) -> str:
        """A polyline that lifts the pen over NaN."""
        kept = np.linspace(0, len(x) - 1, min(len(x), MOST_POINTS)).round().astype(int)
        steps, pen = [], "M"
        for u, v in zip(self.x.place(x[kept]), self.y.place(y[kept]), strict=True):
            known = math.isfinite(u + v)
            steps.append(f"{pen}{u},{v}" if known else "")
            pen = "L" if known else "M"
        return "".join(steps)


def extent(series: Sequence[Array], least: float) -> tuple[float, float]:
    """A range that holds zero and every finite value, with a margin, and is at least `least` long."""
    values = np.concatenate([[0.0], *(one[np.isfinite(one)] for one in series)])
    low, high = values.min(), max(values.max(), values.min() + least)
    return float(low - 0.05 * (high - low) * (low < 0)), float(high + 0.05 * (high - low))


def time_chart(duration_s: float, label: str, limits: tuple[float, float], height: int = 240) -> Chart:
    return Chart(Axis("time (s)", 0.0, max(duration_s, 0.1), (56, 1030)), Axis(label, *limits, (height, 10)))


def map_chart(positions: Sequence[Array]) -> Chart:
    """A view from above with one scale on both axes, around (n, 2) positions."""
    points = np.concatenate(positions)
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    size = np.array([974, 410])
    half = size * max(0.56 * np.max((high - low) / size), 0.002)
    low, high = (low + high) / 2 - half, (low + high) / 2 + half
    return Chart(Axis("right (m)", low[0], high[0], (56, 1030)), Axis("ahead (m)", low[1], high[1], (420, 10)))
