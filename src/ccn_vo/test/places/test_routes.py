from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from ccn_vo.bench.places import FRAMES, TEST_FRAMES, confusion
from ccn_vo.bench.second_pass import follow, name_scene, odometry_on, teach
from ccn_vo.recordings import open_recording
from ccn_vo.render import Drive, DriveSpec, pinhole, render_drive
from ccn_vo_common.errors import InputError
from ccn_vo_common.geometry import invert
from pcnn_vo import OdometrySettings
from pcnn_vo.places.signature import CELLS, thumbnail
from pcnn_vo.places.teaching import Teacher
from pcnn_vo.smoothing import smooth

FIRST = DriveSpec(seed=4, camera=pinhole(620, 188, 360.0), speed_mps=12.0, length_m=90.0)
SECOND = replace(FIRST, start_m=22.0, length_m=45.0, lane_m=3.0, light=2)


@pytest.fixture(scope="module")
def route():
    return teach(render_drive(FIRST), {0: "gate", 25: "corner", 50: "yard"})


def test_a_cold_start_in_another_lane_and_light_finds_pose_and_scene(route):
    second = Drive(SECOND)
    results = list(follow(second.recording(), route))
    truth = invert(Drive(FIRST).world_from_camera[0]) @ second.world_from_camera
    assert np.array([result.map_from_camera for result in results]) == pytest.approx(truth, abs=0.3)
    assert results[0].odom_from_camera == pytest.approx(np.eye(4))
    distances_m = 22.0 + 1.2 * np.arange(len(second))
    assert [result.scene.distance_m for result in results] == pytest.approx(distances_m, abs=0.5)
    names = np.array(["gate", "corner", "yard"])[np.searchsorted([29.4, 59.4], distances_m)]
    assert np.mean([result.scene.name for result in results] == names) >= 0.95
    assert np.median([result.scene.confidence for result in results]) > 0.99


def test_another_street_is_unknown(route):
    results = list(follow(render_drive(replace(SECOND, seed=5, length_m=30.0)), route))
    assert {result.scene.name for result in results} == {""}
    assert np.array_equal(results[-1].map_from_odom, np.eye(4))


def test_the_route_is_joined_and_left(route):
    joining = list(follow(render_drive(replace(FIRST, start_m=-30.0, length_m=50.0)), route))
    leaving = list(follow(render_drive(replace(FIRST, start_m=80.0, length_m=35.0)), route))
    assert [result.scene.name for result in (joining[0], joining[-1], leaving[0], leaving[-1])] == [
        "",
        "gate",
        "yard",
        "",
    ]


def test_a_vehicle_that_is_carried_elsewhere_finds_itself_again(route):
    drive = Drive(FIRST)
    odometry = odometry_on(drive.recording(), route)
    for step, index in enumerate([*range(4), *range(35, 75)]):
        frame = drive.frame(index)
        result = odometry.step(step / 10, frame.left, frame.right)
    assert result.map_from_camera == pytest.approx(
        invert(drive.world_from_camera[0]) @ drive.world_from_camera[74], abs=0.3
    )


def test_among_repeating_houses_the_place_is_unknown_and_not_guessed():
    terrace = replace(FIRST, route="straight", repeating=True, length_m=60.0, traffic=0.0)
    route, again = teach(render_drive(terrace)), Drive(replace(terrace, lane_m=0.5))
    assert {name_scene(route, FIRST.camera, again.frame(index).left) for index in range(0, 50, 4)} == {""}


def test_standing_still_teaches_nothing():
    with pytest.raises(InputError, match="hardly moves"):
        teach(render_drive(replace(FIRST, speed_mps=0.0, length_m=None, duration_s=0.4)))


def test_a_route_that_outgrows_its_memory_is_refused():
    drive = render_drive(FIRST)
    teacher = Teacher(drive.stereo, OdometrySettings(route_memory_mb=1))
    with pytest.raises(InputError, match="route_memory_mb"):
        for index, frame in enumerate(drive.frames()):
            teacher.step(index / 10, frame.left, frame.right)


def test_the_papers_experiment(real_data):
    frames = islice(open_recording(real_data / "kitti_odometry/sequences/00").frames(), FRAMES)
    assert np.trace(confusion([thumbnail(smooth(frame.left)) for frame in frames], CELLS, 0)) >= TEST_FRAMES - 1
