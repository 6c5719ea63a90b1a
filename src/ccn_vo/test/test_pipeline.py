import threading
from dataclasses import replace

import numpy as np
import pytest

from ccn_vo import scores, trouble
from ccn_vo.bench.clips import largest_offset_mm, poses_of, preloaded
from ccn_vo.configuration import load_config
from ccn_vo.pipeline import FRAMES_AHEAD, run_pipeline
from ccn_vo.render import DriveSpec, pinhole, render_drive
from ccn_vo_common.errors import InputError

SPEEDS = ((0.0, 6.0), (1.5, 6.0), (4.0, 10.0))
SPEC = DriveSpec(seed=5, duration_s=4.5, speed_mps=SPEEDS, camera=pinhole(620, 188, 360.0), height_m=1.4)


@pytest.fixture(scope="module")
def drive():
    return preloaded(render_drive(SPEC))


@pytest.fixture(scope="module")
def clean(drive):
    return list(run_pipeline(drive))


def with_frames(drive, frames):
    return replace(drive, frames=lambda: iter(frames))


def numbers(results):
    return [(r.state, r.map_from_camera.tolist(), r.position_stddev, r.speed_cnn, r.speed_filtered) for r in results]


def test_pose_and_speeds_follow_the_truth(drive, clean):
    assert {result.state for result in clean} == {"tracking"}
    assert scores.drift(poses_of(clean), drive.truth.world_from_camera).percent < 1.0
    for name in ("speed_filtered", "speed_odometry"):
        np.testing.assert_allclose([getattr(r, name) for r in clean[10:]], drive.truth.speed_mps[10:], atol=0.7)


def test_overlapping_changes_no_result_where_the_stages_feed_each_other(drive):
    troubled = trouble.blackout(replace(drive, camera_height_m=None), range(25, 30), left=False)
    overlapped = list(run_pipeline(troubled))
    assert numbers(overlapped) == numbers(run_pipeline(troubled, serial=True))
    assert overlapped[-1].camera_height_m == pytest.approx(1.4, rel=0.03)
    assert overlapped[-1].speed_filtered == pytest.approx(10.0, abs=0.7)


def test_reading_keeps_only_a_few_frames_ahead_and_stops_with_the_run(drive):
    read, threads = [], threading.active_count()
    results = run_pipeline(replace(drive, frames=lambda: (read.append(0) or frame for frame in drive.frames())))
    next(results)
    results.close()
    assert len(read) <= FRAMES_AHEAD + 3
    assert threading.active_count() == threads


def test_a_clock_that_goes_back_starts_a_new_run(drive, clean):
    frames = list(drive.frames())[:6]
    results = list(run_pipeline(with_frames(drive, [*frames, replace(frames[0], restart=True), *frames[1:]])))
    assert numbers(results[6:]) == numbers(clean[:6])
    assert "clock went back" in results[6].warnings[0]


def test_one_camera_needs_its_height(drive):
    alone = replace(drive, right=None, camera_height_m=None)
    with pytest.raises(InputError, match=r"camera_height.*--camera-height"):
        next(run_pipeline(alone))
    *_, last = run_pipeline(alone, load_config(None, ["camera_height=1.4"]))
    assert last.map_from_camera is None
    assert last.speed_filtered == pytest.approx(10.0, abs=0.7)


def test_a_height_that_stereo_contradicts_is_diagnosed(drive, clean):
    *_, last = run_pipeline(drive, load_config(None, ["camera_height=1.9"]))
    assert "camera_height is 1.90 m" in last.warnings[0]
    assert not any(result.warnings for result in clean)


@pytest.mark.parametrize(
    ("spoil", "most_m"),
    [
        pytest.param(lambda drive: trouble.disrupted(drive, 3), 0.25, id="disrupted"),
        pytest.param(lambda drive: trouble.blackout(drive, range(20, 30)), 0.5, id="both black"),
        pytest.param(lambda drive: trouble.blackout(drive, range(15, 40), left=False), 1.0, id="right black"),
        pytest.param(lambda drive: trouble.blackout(drive, range(20, 30), right=False), 0.5, id="left black"),
    ],
)
def test_an_outage_while_speeding_up_barely_moves_the_end(drive, clean, spoil, most_m):
    results = list(run_pipeline(spoil(drive)))
    assert scores.end_gap(poses_of(results), poses_of(clean)) < most_m
    assert results[-2].state == "tracking"
    odom = np.array([result.odom_from_camera for result in results])
    assert np.diff(scores.distances(odom)).max() < 1.3  # The fastest true step is 1 m: odom never jumps.


def test_a_long_blackout_is_coasting_then_lost_then_tracking_again(drive):
    results = list(run_pipeline(trouble.blackout(drive, range(20, 35)), load_config(None, ["lost_after_s=0.95"])))
    assert [results[index].state for index in (19, 20, 28, 29, 34, 40)] == [
        "tracking", "coasting", "coasting", "lost", "lost", "tracking"
    ]  # fmt: skip
    assert np.all(np.diff([result.position_stddev for result in results[19:35]]) > 0)
    assert (results[19].speed_stale, results[34].speed_stale) == (False, True)


def test_a_wall_crossing_in_front_does_not_drag_a_standing_car(drive):
    assert largest_offset_mm(poses_of(list(run_pipeline(trouble.crossing(drive, 10, count=35))))) < 15
