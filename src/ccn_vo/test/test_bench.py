from types import SimpleNamespace

import numpy as np
import pytest

from ccn_vo.bench import Table, Timing, in_turns, load_yardstick
from ccn_vo.bench.odometry import coverage
from ccn_vo.render import pinhole
from ccn_vo_common.camera import StereoCamera
from ccn_vo_common.errors import InputError
from ccn_vo_common.frames import Frame
from ccn_vo_common.geometry import rigid

YARDSTICK = """
import numpy as np
def track(pairs, K, baseline):
    for left, right in pairs:
        yield np.eye(4) * (left[0, 0] + right[0, 0] + K[0, 0] + baseline)
"""


def test_the_yardstick_is_fed_each_pair_and_timed(tmp_path):
    (tmp_path / "other.py").write_text(YARDSTICK)
    frames = [Frame(k, np.full((2, 2), k), np.full((2, 2), 10 * k)) for k in range(3)]
    poses, timing = load_yardstick(tmp_path / "other.py").run(frames, StereoCamera(pinhole(64, 64, 100.0), 0.5))
    assert poses[:, 0, 0].tolist() == [100.5, 111.5, 122.5]
    assert timing.each_ms.shape == (3, 2)
    with pytest.raises(InputError, match="--yardstick"):
        load_yardstick(tmp_path / "absent.py")


def test_runs_take_turns_and_one_slow_round_does_not_count():
    clock_ms = iter([1.0, 10.0, 50.0, 20.0, 3.0, 30.0])
    timings = in_turns(*2 * [lambda: Timing(np.full((4, 2), next(clock_ms)))], rounds=3)
    assert [timing.wall_ms for timing in timings] == [3.0, 20.0]


def test_a_table_as_markdown():
    table = Table("Title", ("a", "b", "c"), [(0.5, 1234.5678, None)], "Note.")
    assert table.markdown() == "## Title\n\n| a | b | c |\n| --- | --- | --- |\n| 0.500 | 1235 | – |\n\nNote.\n"


def test_coverage_counts_motions_within_the_95_percent_region():
    errors_m = [0.0, 0.035, 0.036, -0.01, 0.0]  # For σ = 1 cm a frame and six dimensions, the edge is at 3.55 cm.
    results = [
        SimpleNamespace(
            stamp_s=k / 10, odom_from_camera=rigid(np.eye(3), [x, 0, k]), velocity_covariance=np.eye(6) / 100
        )
        for k, x in enumerate(np.cumsum(errors_m))
    ]
    assert coverage(results, np.array([rigid(np.eye(3), [0, 0, k]) for k in range(5)])) == 0.75
