"""The speed network on rendered streets and real drives that its training never saw."""

from dataclasses import replace

import numpy as np
import pytest

from ccn_vo import trouble
from ccn_vo.bench import BenchContext
from ccn_vo.bench.clips import preloaded
from ccn_vo.bench.held_out import held_out_run, held_out_weights, real_drives
from ccn_vo.bench.speed_cases import TROUBLE, rig_drive
from ccn_vo.render import DriveSpec, pinhole, render_drive
from speed_cnn.reading import read_plainly
from speed_cnn.weights_file import load_weights


def filtered_error(recording):
    run = held_out_run(recording)
    return run.error(run.filtered_mps())


@pytest.fixture(scope="module")
def drives(real_data):
    return {
        drive.name.removesuffix("_sync")[-4:]: drive for drive in real_drives(BenchContext(real_data, None, None, True))
    }


def test_the_folds_hold_out_each_training_drive_once():
    names = load_weights().drives
    folds = {held_out_weights(name) for name in names}
    assert len(names) == 7
    assert sorted(name for fold in folds for name in names if name not in load_weights(fold).drives) == sorted(names)


@pytest.mark.parametrize(
    "case", ["Truck crosses, standing", "Truck crosses, at 8 m/s", "Stopping in a jam", "Bonnet and mast in view"]
)
def test_rendered_trouble(case):
    spec = replace(TROUBLE[case], camera=pinhole(620, 188, 360.0), duration_s=4.0)
    assert filtered_error(render_drive(spec)) < 0.7


def test_a_low_camera_that_looks_down_at_an_unknown_angle():
    assert filtered_error(rig_drive(0, False, 2.0)) < 0.8
    assert filtered_error(rig_drive(0, True, 2.0)) < 0.04 * 32


def test_a_high_narrow_camera_that_looks_up_at_30_hz():
    camera = pinhole(640, 480, 936.0)
    spec = DriveSpec(seed=12, duration_s=3.0, camera=camera, baseline_m=None, height_m=2.2, pitch_deg=-10, rate_hz=30)
    assert filtered_error(replace(render_drive(spec), base_from_camera=None)) < 0.8


def test_the_network_beats_plain_geometry_and_shrugs_off_disruption(drives):
    drive = preloaded(drives["0001"])
    plain, clean = held_out_run(drive, read=read_plainly), filtered_error(drive)
    assert clean < 0.75 * plain.error(plain.filtered_mps())
    assert filtered_error(trouble.disrupted(drive, 3)) < 0.3


def test_standing_in_a_real_queue(drives):
    run = held_out_run(drives["0052"])
    assert np.abs(run.filtered_mps()[run.truth_mps < 0.05]).max() < 0.2


def test_crawling_among_the_shadows_of_a_real_queue(drives):
    assert filtered_error(drives["0052"]) < 0.13
