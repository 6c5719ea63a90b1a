import numpy as np
import pytest

from speed_cnn.cues import RoadGeometry
from speed_cnn.reading import read_plainly
from speed_cnn.view import make_view


@pytest.mark.parametrize("pitch_deg", [-10.0, 0.0, 10.0])
def test_geometry_alone_finds_the_horizon_and_the_shift(road, pitch_deg):
    geometry = RoadGeometry()
    views = [make_view(0.1 * i, road.image(0.6 * i, 1.5, pitch_deg), road.camera) for i in range(7)]
    cues = list(map(geometry.measure, views, views[1:]))[-1]
    assert np.degrees(np.arctan(geometry.horizon.direction)) == pytest.approx([0.0, -pitch_deg], abs=0.6)
    assert read_plainly(cues).shift == pytest.approx(0.6 / 1.5, rel=0.06)
