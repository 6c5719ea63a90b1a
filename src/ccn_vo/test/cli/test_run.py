"""`ccn-vo run` and `evaluate` as a user meets them."""

import json
import resource
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from ccn_vo.bench.paths import write_as_kitti
from ccn_vo.cli import main
from ccn_vo.outputs import FILES
from ccn_vo.render import Drive, DriveSpec, pinhole

COMMAND = [sys.executable, "-m", "ccn_vo.cli"]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    spec = DriveSpec(seed=6, duration_s=3.0, speed_mps=9.0, camera=pinhole(620, 188, 360.0))
    return write_as_kitti(Drive(spec), tmp_path_factory.mktemp("drive") / "my [bold]é drive")


@pytest.fixture
def ccn_vo(monkeypatch, capsys):
    """Call the command in this process; gives what it would exit with, and what it printed."""

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["ccn-vo", *map(str, arguments)])
        monkeypatch.setattr(signal, "signal", lambda *_: None)
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, capsys.readouterr().out

    return call


def test_a_run_is_scored_and_is_replaced_only_when_asked(ccn_vo, source, tmp_path):
    out = tmp_path / "[red]out"
    status, printed = ccn_vo("run", source, "--out", out)
    assert status == 0
    assert str(out / "report.html") in printed
    assert sorted(path.name for path in out.iterdir()) == sorted(FILES)
    summary, poses = json.loads((out / "summary.json").read_text()), np.loadtxt(out / "poses_kitti.txt")
    assert summary["ms_per_frame"].keys() == {"odometry", "speed_cnn", "filter"}
    assert summary["scores"]["drift_percent"] < 1.0
    assert summary["scores"]["speed_filtered_rmse_mps"] < 0.7
    np.testing.assert_allclose(poses[0], np.eye(4)[:3].ravel(), atol=1e-12)
    assert json.loads(ccn_vo("evaluate", out, source, "--json")[1]) == pytest.approx(summary["scores"])

    one_camera = "run", source, "--out", out, "--right-image", "none", "--camera-height", "1.65"
    assert "--overwrite" in ccn_vo(*one_camera)[0]
    assert (out / "poses_kitti.txt").exists()
    assert ccn_vo(*one_camera, "--overwrite")[0] == 0
    assert not (out / "poses_kitti.txt").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "nowhere"], "nowhere"),
        (["run", "."], "no recording|not a recording|no images"),
        (["run", "{source}", "--right-image", "none"], "--camera-height"),
        (["run", "{source}", "--camera-height", "165"], "camera_height"),
        (["run", "{source}", "--set", "detecter=pcnn"], "did you mean 'detector'"),
        (["run", "{source}", "--route", "nowhere.npz"], "nowhere.npz"),
        (["run", "{source}", "--out", "{source}/calib.txt"], "calib.txt"),
        (["evaluate", ".", "{source}"], "frames.csv"),
        (["evaluate", "{source}/calib.txt", "{source}"], "no pose file"),
        (["bench", "odometri"], "odometry"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_file(ccn_vo, source, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    message, _ = ccn_vo(*(argument.format(source=source) for argument in arguments))
    assert message.startswith("error: ")
    assert "\n" not in message
    assert any(part in message for part in cause.split("|"))
    assert not list(tmp_path.iterdir())


def test_swapped_cameras_are_refused(ccn_vo, source, tmp_path):
    shutil.copytree(source, tmp_path / "00", ignore=shutil.ignore_patterns("image_*"))
    for side in (0, 1):
        shutil.copytree(source / f"image_{side}", tmp_path / "00" / f"image_{1 - side}")
    assert "swapped" in ccn_vo("run", tmp_path / "00", "--out", tmp_path / "out")[0]


def test_a_write_that_fails_leaves_nothing(ccn_vo, source, tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    ccn_vo("run", source, "--out", tmp_path / "earlier")  # Kernels are cached before the disk "fills".
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        message, _ = ccn_vo("run", source, "--out", tmp_path / "out")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "too large" in message
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_ends_quietly_and_leaves_nothing(tmp_path, interrupt):
    with subprocess.Popen([*COMMAND, "run", "demo", "--out", tmp_path], stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not list(tmp_path.glob("*/frames.csv")):
            time.sleep(0.02)
        process.send_signal(interrupt)
        assert "Traceback" not in process.communicate(timeout=120)[1]
    assert process.returncode == 130
    assert not list(tmp_path.iterdir())


def test_help_lists_every_verb_and_loads_nothing_heavy():
    done = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True)
    assert all(verb in done.stdout for verb in ("run", "convert", "train", "evaluate", "design", "teach", "bench"))
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "cv2", "torch", "numba", "rich"}


def test_real_footage(ccn_vo, real_data, tmp_path):
    assert ccn_vo("run", real_data / "kitti_odometry/sequences/03", "--out", tmp_path)[0] == 0
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["states"]["tracking"] == 99
    assert summary["scores"]["drift_percent"] < 1.2
    assert summary["scores"]["speed_filtered_rmse_mps"] < 0.7
