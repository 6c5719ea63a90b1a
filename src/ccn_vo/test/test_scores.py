import numpy as np
import pytest
from evo.core import metrics
from evo.core.trajectory import PosePath3D
from scipy.spatial.transform import Rotation

from ccn_vo import scores
from ccn_vo_common.geometry import rigid


def drive(count, step_m=1.0, noise=0.0, turn=0.0):
    random, poses = np.random.default_rng(0), [np.eye(4)]
    for _ in range(count - 1):
        rotation = Rotation.from_rotvec([0, turn, 0] + 0.1 * noise * random.normal(size=3))
        poses.append(poses[-1] @ rigid(rotation.as_matrix(), [0, 0, step_m] + noise * random.normal(size=3)))
    return np.array(poses)


POSES, TRUTH = drive(300, noise=0.02, turn=0.01), drive(300, turn=0.01)


def paths():
    return PosePath3D(poses_se3=list(TRUTH)), PosePath3D(poses_se3=list(POSES))


@pytest.mark.parametrize(("relation", "index"), [("translation_part", 0), ("rotation_angle_deg", 1)])
def test_relative_errors_agree_with_evo(relation, index):
    rpe = metrics.RPE(metrics.PoseRelation[relation], delta=20, all_pairs=True)
    rpe.process_data(paths())
    first = np.arange(280)
    np.testing.assert_allclose(scores.relative_errors(POSES, TRUTH, first, first + 20)[index], rpe.error, atol=1e-8)


def test_drift_agrees_with_evo():
    rpe = metrics.RPE(
        delta=39.9, delta_unit=metrics.Unit.meters, rel_delta_tol=0.01, all_pairs=True, pairs_from_reference=True
    )
    rpe.process_data(paths())
    assert scores.drift(POSES, TRUTH, [39.9]).percent == pytest.approx(100 * rpe.error.mean() / 39.9)


def test_position_rmse_agrees_with_evo():
    truth, poses = paths()
    poses.align(truth)
    ape = metrics.APE()
    ape.process_data((truth, poses))
    assert scores.position_rmse(POSES, TRUTH) == pytest.approx(ape.get_statistic(metrics.StatisticsType.rmse))


def test_a_scale_error_is_the_drift_wherever_the_drive_starts():
    elsewhere = rigid(Rotation.from_rotvec([1, 2, 3]).as_matrix(), [5, 6, 7])
    for measure in (scores.drift, scores.kitti_drift):
        drift = measure(elsewhere @ drive(1500, 0.102), drive(1500, 0.1))
        assert (drift.percent, drift.degrees_per_100m) == pytest.approx((2.0, 0.0), abs=0.01)


def test_a_short_drive_has_no_drift():
    assert scores.drift(drive(15), drive(15)) is None
    assert scores.kitti_drift(drive(90), drive(90)) is None


def test_speed_error_leaves_out_the_first_second_and_unknown_speeds():
    stamps, truth = 100 + np.arange(5) / 2, np.full(5, 10.0)
    assert scores.speed_rmse(stamps, np.array([0, 0, 11, np.nan, 3]), truth) == pytest.approx(5.0)
    assert scores.speed_rmse(stamps, np.full(5, np.nan), truth) is None


def test_end_gap():
    assert scores.end_gap(drive(11, 1.5), drive(11)) == pytest.approx(5.0)
