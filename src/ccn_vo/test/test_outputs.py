"""The files of a run, from made-up results."""

import csv
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from evo.tools import file_interface
from scipy.spatial.transform import Rotation

from ccn_vo.configuration import Config
from ccn_vo.evaluation import evaluate, match_truth
from ccn_vo.outputs import FILES, write_outputs
from ccn_vo.recordings.recording import Recording, Truth
from ccn_vo.render import pinhole
from ccn_vo.report.trace import MOST_COLUMNS, Trace
from ccn_vo.results import FrameResult
from ccn_vo.run_files import read_poses, read_run
from ccn_vo_common.errors import InputError
from ccn_vo_common.frames import Calibration
from ccn_vo_common.geometry import rigid
from ccn_vo_common.speed import bump
from pcnn_vo.result import Scene

STAMPS_NS = 1_700_000_000_000_000_001 + 10**8 * np.arange(40)
TRUE_POSES = np.array([rigid(Rotation.from_rotvec([0, 0.01 * k, 0]).as_matrix(), [0, 0, k]) for k in range(40)])
POSES = TRUE_POSES.copy()
POSES[:, :3, 3] *= 1.02
HISTOGRAM = bump(np.linspace(0, 16, 17), 10.5, 0.5)
RESULTS = [
    FrameResult(int(stamp), "tracking", pose, position_stddev=0.1, speed_filtered=10.5, histogram=HISTOGRAM)
    for stamp, pose in zip(STAMPS_NS, POSES, strict=True)
]
TRUTH = Truth(STAMPS_NS, TRUE_POSES, np.full(40, 10.0))
RECORDING = Recording("drive", lambda: iter(()), 40, Calibration.rectified(pinhole(64, 64, 50)), truth=TRUTH)


def write(out, results=RESULTS, **changes):
    return write_outputs(results, replace(RECORDING, **changes), Config(), out)


def rows(out):
    return list(csv.DictReader((out / "frames.csv").read_text(encoding="utf-8").splitlines(keepends=True)))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_files_hold_the_results_and_evo_reads_both_pose_files(tmp_path):
    summary = write(tmp_path)
    assert contents(tmp_path).keys() == set(FILES)
    assert json.loads((tmp_path / "summary.json").read_text()) == summary
    assert summary["scores"]["drift_percent"] == pytest.approx(2.05, abs=0.06)  # Segments overshoot by up to a frame.
    assert summary["scores"]["speed_filtered_rmse_mps"] == pytest.approx(0.5)
    first = rows(tmp_path)[0]
    assert (first["stamp"], first["speed_filtered"], first["speed_cnn"]) == ("1700000000.000000001", "10.5", "")
    kitti = file_interface.read_kitti_poses_file(tmp_path / "poses_kitti.txt")
    tum = file_interface.read_tum_trajectory_file(tmp_path / "poses_tum.txt")
    np.testing.assert_allclose([kitti.poses_se3, tum.poses_se3], [POSES, POSES], atol=1e-7)
    np.testing.assert_allclose(tum.timestamps, 1e-9 * STAMPS_NS, rtol=0, atol=1e-6)


def test_truth_without_orientation_gives_no_drift(tmp_path):
    scores = write(tmp_path, truth=replace(TRUTH, has_orientation=False))["scores"]
    assert scores.keys() == {"distance_m", "position_rmse_m", "speed_filtered_rmse_mps"}


@pytest.mark.parametrize("count", [1, 40])
def test_the_report_needs_no_truth_and_fetches_nothing(tmp_path, count):
    assert write(tmp_path, RESULTS[:count], truth=None)["scores"] == {}
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert set(re.findall(r'(?:href|src)="(\w+):', report)) == {"data"}
    assert not re.search(r"\bnan\b", re.sub(r'href="[^"]*"', "", report))


def test_names_stay_text(tmp_path):
    name = '=1+1,"<script>{{ 7*7 }}é'
    results = [replace(result, scene=Scene(name, 0.9, 3.0), warnings=(name,)) for result in RESULTS]
    write(tmp_path, results, name=name, skipped=[name])
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<script" not in report
    assert report.count("&lt;script&gt;{{ 7*7 }}é") == 6
    assert "<td>=1+1," in report
    assert rows(tmp_path)[0]["scene"] == f"'{name}"


@pytest.mark.parametrize("failure", [KeyboardInterrupt, OSError, InputError])
def test_a_failed_run_leaves_the_earlier_one_as_it_was(tmp_path, failure):
    def failing():
        yield from RESULTS[:5]
        raise failure

    write(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(failure):
        write(tmp_path, failing())
    assert contents(tmp_path) == before


def test_one_camera_leaves_no_poses_not_even_an_earlier_runs(tmp_path):
    write(tmp_path)
    write(tmp_path, [FrameResult(result.stamp_ns, speed_cnn=1.0) for result in RESULTS])
    assert contents(tmp_path).keys() == {"frames.csv", "summary.json", "report.html"}


def test_the_trace_of_a_long_run_is_bounded():
    trace = Trace()
    for index in range(5000):
        trace.add(replace(RESULTS[0], warnings=(f"late by {index} ms",)))
    assert MOST_COLUMNS / 2 < len(trace.histograms) <= MOST_COLUMNS
    assert trace.warnings == ["late by 4999 ms"]


@pytest.mark.parametrize("run", [".", "poses_kitti.txt", "poses_tum.txt"])
@pytest.mark.parametrize("truth", ["poses_kitti.txt", "poses_tum.txt", None])
def test_every_form_of_a_run_scores_alike_against_every_form_of_the_truth(tmp_path, run, truth):
    write(tmp_path / "run")
    write(tmp_path, [replace(result, map_from_camera=pose) for result, pose in zip(RESULTS, TRUE_POSES, strict=True)])
    estimate = read_run(tmp_path / "run" / run)
    scores = evaluate(estimate, match_truth(estimate, read_poses(tmp_path / truth) if truth else TRUTH))
    assert scores["end_error_m"] == pytest.approx(0.78, abs=1e-4)


def test_pose_files_as_people_save_them(tmp_path):
    (tmp_path / "poses.txt").write_bytes("\ufeff# t x y z\r\n\r\n1.5, 1,2,3\t0 0 0 1\r\n".encode())
    run = read_poses(tmp_path / "poses.txt")
    assert run.stamps_ns.tolist() == [1_500_000_000]
    np.testing.assert_array_equal(run.poses, [rigid(np.eye(3), [1, 2, 3])])


@pytest.mark.parametrize("text", [b"", b"1 2 3", b"\xff\xd8", b"0 " * 8, b"1 " * 12, b"nan " * 12, b"1e30 " * 8])
def test_a_bad_pose_file_is_refused(tmp_path, text):
    (tmp_path / "poses.txt").write_bytes(text)
    with pytest.raises(InputError, match=r"poses\.txt"):
        read_poses(tmp_path / "poses.txt")
