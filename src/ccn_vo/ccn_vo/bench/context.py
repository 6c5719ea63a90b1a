"""What a suite is given, and what it hands back."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ccn_vo.bench.yardstick import Yardstick


@dataclass(frozen=True)
class BenchContext:
    data: Path
    yardstick: Yardstick
    out: Path
    """An existing folder for plots."""
    quick: bool = False

    def sequence(self, name: str) -> Path:
        """A stereo clip in KITTI's odometry layout: 00, 03 or raw0039."""
        return self.data / "kitti_odometry" / "sequences" / name

    def raw_drive(self, number: str) -> Path:
        """A synced KITTI raw drive, such as 0001."""
        return self.data / "kitti_raw" / "2011_09_26" / f"2011_09_26_drive_{number}_sync"


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    note: str = ""

    def cells(self) -> list[list[str]]:
        return [[_cell(value) for value in row] for row in self.rows]

    def markdown(self) -> str:
        lines = [f"| {' | '.join(row)} |" for row in (self.columns, ["---"] * len(self.columns), *self.cells())]
        return "\n".join([f"## {self.title}", "", *lines, *(["", self.note] if self.note else []), ""])


def _cell(value: object) -> str:
    """Floats get three significant digits; None is a dash."""
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 100 else f"{value:#.3g}"
    return "–" if value is None else str(value)
