import pytest
from typer.testing import CliRunner

from ccn_vo.cli import app
from ccn_vo_common.errors import InputError


def design(*arguments):
    return CliRunner().invoke(app, ["design", *map(str, arguments)], catch_exceptions=False).output


def test_it_prints_the_design_and_plots_a_step_response_once(tmp_path):
    text = design("--bins", 16, "--out", tmp_path)
    assert all(figure in text for figure in ("0.96875", "0.5625", "809", "817.7", "-0.594"))
    assert (tmp_path / "step_response.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="--overwrite"):
        design("--out", tmp_path)


def test_the_papers_config_has_its_bins_and_gains_and_their_fault(tmp_path):
    text = design("--config", "paper", "--out", tmp_path)
    assert all(figure in text for figure in ("16 bins", "0.998", "0.621", "-396.6", "-0.6279", "0.162 s"))


def test_an_infeasible_design_names_the_setting_and_writes_nothing(tmp_path):
    with pytest.raises(InputError, match="raise 'tracking_rate'"):
        design("--bins", 64, "--set", "tracking_rate=800", "--out", tmp_path)
    assert not list(tmp_path.iterdir())
