from itertools import pairwise

import numpy as np
import pytest
from scipy.optimize import least_squares

from ccn_vo_common.geometry import invert
from pcnn_vo.motion import Motion, exp, log
from pcnn_vo.places.pose_chain import PoseChain

DRIFT_PER_M = np.diag([0.03**2] * 3 + [3e-4**2] * 3)
EXACT = 1e-10 * np.eye(6)


def drive(twists, pinned_s=()):
    chain, pose = PoseChain(len(pinned_s)), np.eye(4)
    for stamp, twist in enumerate(twists):
        pose = pose @ exp(twist)
        chain.extend(
            float(stamp), pose, Motion(exp(twist), DRIFT_PER_M * twist[2]), np.array([s for s in pinned_s if s < stamp])
        )
    return chain


def test_one_constraint_gives_the_optimum_of_the_pose_graph(monkeypatch):
    monkeypatch.setattr("pcnn_vo.places.pose_chain._VARIANCE_PER_RAD", 0.0)
    twists = np.tile([0, 0, 20.0, 0, 0.5, 0], (9, 1))
    chain = drive(twists)
    before, error = chain.path()[1], exp(np.array([0.3, 0.1, -0.2, 1e-3, 3e-3, 0]))
    measured = Motion(chain.since(2.0).transform @ error, 5 * DRIFT_PER_M)
    chain.bend(2.0, measured)

    def residuals(changes):
        poses = [before[2], *(pose @ exp(x) for pose, x in zip(before[3:], changes.reshape(-1, 6), strict=True))]
        edges = [log(invert(exp(twists[0])) @ invert(a) @ b) / 20**0.5 for a, b in pairwise(poses)]
        loop = log(invert(measured.transform) @ invert(poses[0]) @ poses[-1]) / 5**0.5
        return (np.array([*edges, loop]) / np.sqrt(DRIFT_PER_M.diagonal())).ravel()

    best = least_squares(residuals, np.full(36, 1e-3), jac="3-point", diff_step=1e-2).x.reshape(-1, 6)
    after = chain.path()[1]
    assert np.array_equal(after[:3], before[:3])
    assert np.array([log(invert(a) @ b) for a, b in zip(before[3:], after[3:], strict=True)]) == pytest.approx(
        best, abs=2e-3
    )


def test_a_large_error_is_closed_and_stays_closed():
    chain = drive(np.tile([0, 0, 1.0, 0, 0.01, 0], (300, 1)))
    measured = Motion(chain.since(0.0).transform @ exp(np.array([20, 0, -10, 0, 0.6, 0])), EXACT)
    chain.bend(0.0, measured)
    closed = chain.pose
    assert chain.since(0.0).transform == pytest.approx(measured.transform, abs=1e-3)

    step = exp(np.array([0, 0, 5.0, 0, 0, 0]))
    chain.extend(300.0, closed @ step, Motion(step, 5 * DRIFT_PER_M), np.empty(0))
    chain.bend(5.0, Motion(chain.since(5.0).transform @ exp(np.array([0.1, 0, 0, 0, 0, 0])), EXACT))
    assert chain.path()[1][-2] == pytest.approx(closed, abs=1e-3)


def test_a_long_path_is_thinned_but_keeps_its_ends_and_pinned_nodes():
    stamps, poses = drive(np.tile([0, 0, 1.0, 0, 0, 0], (7000, 1)), pinned_s=(3.0, 1234.0)).path()
    assert len(stamps) <= 2002
    assert {0.0, 3.0, 1234.0, 6999.0} <= set(stamps)
    assert np.diff(stamps).max() < 20
    assert poses[:, 2, 3] == pytest.approx(stamps + 1)


def test_relocating_keeps_the_shape():
    chain = drive(np.tile([0, 0, 1.0, 0, 0.1, 0], (10, 1)))
    shape, target = chain.since(0.0).transform, exp(np.array([50, 1, 3, 0, 2, 0.0]))
    chain.relocate(Motion(target, EXACT))
    assert chain.pose == pytest.approx(target)
    assert chain.since(0.0).transform == pytest.approx(shape)
