"""`ccn-vo teach`, and the route that it gives to `ccn-vo run`."""

import csv

import pytest
import typer
from typer.testing import CliRunner

from ccn_vo.bench.paths import write_as_kitti
from ccn_vo.cli.run import run
from ccn_vo.cli.teach import teach
from ccn_vo.render import Drive, DriveSpec, pinhole
from ccn_vo_common.errors import InputError

APP = typer.Typer()
APP.command()(teach)
APP.command()(run)


def call(*arguments):
    return CliRunner().invoke(APP, list(map(str, arguments)), catch_exceptions=False).output


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    spec = DriveSpec(seed=7, duration_s=2.5, speed_mps=10.0, camera=pinhole(480, 160, 280.0))
    return write_as_kitti(Drive(spec), tmp_path_factory.mktemp("drive") / "street")


def test_named_scenes_reach_the_table_and_the_report(source, tmp_path):
    route = tmp_path / "my route"
    assert "[b]<i>Tor: Süd" in call("teach", source, "--out", route, "--scene", "12:[b]<i>Tor: Süd")
    with pytest.raises(InputError, match="--overwrite"):
        call("teach", source, "--out", route)

    call("run", source, "--route", route, "--out", tmp_path / "out")
    with (tmp_path / "out/frames.csv").open(encoding="utf-8") as file:
        assert [row["scene"] for row in csv.DictReader(file)] == 12 * ["start"] + 13 * ["[b]<i>Tor: Süd"]
    assert "&lt;i&gt;Tor: Süd" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--scene", "gate"], "FRAME:NAME"),
        (["--scene", "25:gate"], "from 0 to 24"),
        (["--scene", "3: "], "FRAME:NAME"),
        (["--scene", "3:a", "--scene", "3:b"], "two scenes"),
        (["--every", "nan"], "at least 1 m"),
    ],
)
def test_bad_options_are_refused_before_any_work(source, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        call("teach", source, "--out", tmp_path / "route", *options)
    assert not list(tmp_path.iterdir())
