import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ccn_vo_common.geometry import rigid
from pcnn_vo.motion import exp, log


@pytest.mark.parametrize("angle", [0.0, 1e-9, 1e-4, 0.3, 3.1])
def test_exp_turns_the_chord_half_way_and_log_undoes_it(angle):
    shift, turn = np.array([0.3, -0.1, 2.0]), angle * np.array([2, 6, -3]) / 7
    expected = rigid(Rotation.from_rotvec(turn).as_matrix(), Rotation.from_rotvec(turn / 2).apply(shift))
    assert exp(np.r_[shift, turn]) == pytest.approx(expected, abs=1e-12)
    assert log(expected) == pytest.approx(np.r_[shift, turn], abs=1e-12)


def test_a_half_turn_is_not_taken_for_none():
    assert np.linalg.norm(log(np.diag([-1.0, 1.0, -1.0, 1.0]))[3:]) == pytest.approx(np.pi)
