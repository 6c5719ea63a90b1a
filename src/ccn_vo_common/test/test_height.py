import pytest

from ccn_vo_common.height import height_contradiction


@pytest.mark.parametrize(("given", "measured"), [(1.65, 1.72), (0.0, 1.6), (None, 1.6), (1.65, None)])
def test_heights_that_agree_or_are_unknown_pass(given, measured):
    assert height_contradiction(given, measured) is None


def test_a_contradiction_names_the_setting_both_heights_and_the_effect():
    message = height_contradiction(1.2, 1.6)
    assert all(part in message for part in ("camera_height", "1.20 m", "1.60 m", "-25%"))
