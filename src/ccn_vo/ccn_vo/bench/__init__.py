"""The suites of `ccn-vo bench`. Each is a module with `run(context: BenchContext) -> list[Table]`."""

from ccn_vo.bench.context import BenchContext, Table
from ccn_vo.bench.timing import Timing, in_turns, timed
from ccn_vo.bench.yardstick import Yardstick, load_yardstick

__all__ = ["BenchContext", "Table", "Timing", "Yardstick", "in_turns", "load_yardstick", "timed"]
