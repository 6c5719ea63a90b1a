from dataclasses import replace

import numpy as np
import pytest

from ccn_vo.bench.clips import preloaded
from ccn_vo.bench.matching import count_matches, true_views
from ccn_vo.bench.true_matches import TrueView, misses_px
from ccn_vo.render import Drive, DriveSpec, pinhole
from ccn_vo_common.geometry import rigid


def test_a_match_is_judged_by_the_true_point_or_else_by_the_epipolar_line():
    image, camera = np.zeros((101, 201), np.uint8), pinhole(201, 101, 100.0)
    wall = TrueView(image, camera, np.eye(4), np.full(image.shape, 10.0))
    nearer = TrueView(image, camera, rigid(np.eye(3), (0.0, 0.0, 5.0)))
    before, after = np.tile([120, 50], (4, 1)), np.array([(140, 50), (140, 53), (150, 50), (110, 50)])
    assert misses_px(wall, before, nearer, after) == pytest.approx([0, 3, 10, 30])
    assert misses_px(replace(wall, depth_m=None), before, nearer, after) == pytest.approx([0, 3, 0, 10])


def test_the_opcnn_beats_surf_in_count_and_share():
    drive = Drive(DriveSpec(seed=5, duration_s=2.2, traffic=0.0, camera=pinhole(416, 128, 240.0), baseline_m=None))
    counts = count_matches(list(true_views(preloaded(drive.recording()), drive)))
    (right, made), (surf_right, surf_made) = (counts[name].sum(axis=(0, 1)) for name in ("O-PCNN", "SURF"))
    assert right >= surf_right > 1000
    assert right / made >= surf_right / surf_made > 0.5
