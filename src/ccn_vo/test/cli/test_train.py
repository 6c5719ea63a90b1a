"""`ccn-vo train` as a user meets it."""

from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from ccn_vo.bench.paths import write_as_kitti
from ccn_vo.cli import app
from ccn_vo.configuration import Config
from ccn_vo.render import Drive, DriveSpec, pinhole, render_drive
from ccn_vo.training.labels import label
from ccn_vo_common.errors import InputError
from speed_cnn.training import fit
from speed_cnn.weights_file import SHIPPED, load_weights

SPEC = DriveSpec(seed=4, duration_s=1.3, speed_mps=7.0, camera=pinhole(416, 128, 240.0))


@pytest.fixture(scope="module")
def train(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drives")
    sources = [folder / "a", folder / "b"]
    for seed, source in enumerate(sources):
        root = folder / str(seed)
        write_as_kitti(Drive(replace(SPEC, seed=seed)), root).rename(source)
        (root / "poses" / "00.txt").rename(source / "poses.txt")

    def call(out, *options):
        arguments = ["train", *sources, "--out", out, "--camera-height", 1.65, "--steps", 4, "--rendered", 0, *options]
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    return call


def test_an_interrupted_run_resumes_to_the_same_weights(train, tmp_path, monkeypatch):
    whole, parts = tmp_path / "whole", tmp_path / "parts"
    assert "held out" in train(whole, "--hold-out", "b").stdout
    assert set(load_weights(whole).drives) == {"a", *load_weights().drives}
    assert whole.read_bytes() != SHIPPED.read_bytes()

    def rate_or_interrupt(schedule, step, rate_at=fit.Schedule.rate_at):
        if step == 2:
            raise KeyboardInterrupt
        return rate_at(schedule, step)

    with monkeypatch.context() as patch:
        patch.setattr(fit.Schedule, "rate_at", rate_or_interrupt)
        assert train(parts, "--hold-out", "b").exit_code == 130
    assert not parts.exists()
    with pytest.raises(InputError, match="--resume"):
        train(parts, "--hold-out", "b")
    with pytest.raises(InputError, match="other recordings or options"):
        train(parts, "--resume")
    train(parts, "--hold-out", "b", "--resume")
    assert parts.read_bytes() == whole.read_bytes()
    assert sorted(tmp_path.iterdir()) == [parts, whole]
    with pytest.raises(InputError, match="--overwrite"):
        train(whole)


def test_a_drive_to_hold_out_must_be_among_the_recordings(train, tmp_path):
    with pytest.raises(InputError, match="a, b"):
        train(tmp_path / "weights", "--hold-out", "c")


def test_without_truth_stereo_odometry_gives_the_labels():
    recording = replace(render_drive(SPEC), truth=None)
    drive = label(recording, Config())
    assert drive.source == "stereo odometry"
    assert np.nanmedian(drive.speeds_mps) == pytest.approx(7.0, rel=0.03)
    with pytest.raises(InputError, match="no speeds"):
        label(replace(recording, right=None), Config())
