from dataclasses import replace

import numpy as np
import pytest

from ccn_vo import trouble
from ccn_vo.bench.loops import closing
from ccn_vo.render import DriveSpec, pinhole, render_drive
from ccn_vo_common.frames import Calibration
from pcnn_vo import Odometry, OdometrySettings

SMALL = DriveSpec(seed=3, camera=pinhole(480, 160, 280.0), speed_mps=12.0, traffic=0.0)


def test_a_loop_takes_out_the_drift_of_a_wrong_lens():
    drive = render_drive(replace(SMALL, route="loop", loop_m=240.0, length_m=240.0))
    lens = pinhole(480, 160, 283.0)
    drive = replace(drive, left=Calibration.rectified(lens), right=Calibration.rectified(lens, 0.54))
    closures, odom_end_m, map_end_m, odom_worst_m, path_worst_m = closing(drive)
    assert closures > 0
    assert odom_end_m > 1.0
    assert map_end_m < 0.3
    assert path_worst_m < odom_worst_m / 2


def test_a_loop_closes_after_a_corner_was_missed_in_the_dark():
    drive = render_drive(replace(SMALL, route="loop", loop_m=240.0, length_m=280.0))
    _, odom_end_m, map_end_m, _, _ = closing(trouble.blackout(drive, range(70, 105)))
    assert odom_end_m > 30.0
    assert map_end_m < 0.3


@pytest.mark.parametrize("black", [range(50, 120), range(15, 100)])
def test_repeating_houses_close_no_loop_even_after_a_long_blackout(black):
    terrace = render_drive(replace(SMALL, route="straight", repeating=True, duration_s=17.0))
    assert closing(trouble.blackout(terrace, black))[0] == 0


def test_a_bonnet_and_the_car_ahead_are_no_place():
    drive = render_drive(replace(SMALL, route="straight", bonnet=True, lead_gap_m=2.0, duration_s=12.0))
    assert closing(trouble.blackout(drive, range(30, 100)))[0] == 0


def test_memory_is_bounded_and_keeps_the_newest_places():
    drive = render_drive(replace(SMALL, route="straight", duration_s=8.0))
    odometry = Odometry(drive.stereo, OdometrySettings(place_memory_mb=1))
    for index, frame in enumerate(drive.frames()):
        odometry.step(index / 10, frame.left, frame.right)
    memory = odometry.memory
    assert memory.count > memory.capacity == len(memory.stamps_s)
    assert memory.places.nbytes <= 1e6
    assert np.max(memory.stamps_s) == pytest.approx(7.9, abs=0.6)

    odometry.reset()
    assert odometry.memory is memory, "a looping replay must not allocate it again and again"
    assert len(memory.stamps_s) == 0
