import numpy as np
import pytest

from ccn_vo import trouble
from ccn_vo.render import DriveSpec, pinhole, render_drive
from ccn_vo_common.errors import InputError


@pytest.fixture(scope="module")
def clean():
    return render_drive(DriveSpec(camera=pinhole(240, 96, 140.0), duration_s=0.9))


def test_every_third_frame_is_in_turn_blocked_and_blurred(clean):
    spoilers = {2: trouble.blocked, 5: trouble.blurred, 8: trouble.blocked}
    for index, (before, after) in enumerate(zip(clean.frames(), trouble.disrupted(clean, 3).frames(), strict=True)):
        spoil = spoilers.get(index, np.asarray)
        assert np.array_equal([after.left, after.right], [spoil(before.left), spoil(before.right)])


def test_the_box_hides_half_the_view():
    assert (trouble.blocked(np.ones((96, 240), np.uint8)) == 0).mean() == 0.5


def test_one_camera_can_go_black(clean):
    frames = list(trouble.blackout(clean, range(1, 3), left=False).frames())
    assert [index for index, frame in enumerate(frames) if not frame.right.any()] == [1, 2]
    assert all(frame.left.any() for frame in frames)


def test_standstill_differs_by_noise_alone(clean):
    first, second = trouble.standstill(clean, 3, count=2).frames()
    assert second.stamp_ns - first.stamp_ns == 100_000_000
    assert np.std(first.left.astype(int) - second.left) == pytest.approx(2 * 2**0.5, rel=0.05)


def test_the_wall_moves_30_px_a_frame_at_40_px_disparity(clean):
    *_, fifth, sixth = trouble.crossing(clean, 0, count=7).frames()
    wall = sixth.left[:, 60:180].astype(int)
    assert np.std(wall - sixth.right[:, 20:140]) < 3
    assert np.std(wall - fifth.left[:, 30:150]) < 3


def test_a_frame_past_the_end_is_refused(clean):
    with pytest.raises(InputError, match="no frame 9"):
        trouble.standstill(clean, 9)
