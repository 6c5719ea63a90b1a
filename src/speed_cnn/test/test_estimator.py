import cv2
import numpy as np
import pytest
import torch

from ccn_vo_common.camera import Camera
from ccn_vo_common.errors import InputError
from ccn_vo_common.geometry import BASE_FROM_OPTICAL
from ccn_vo_common.speed import read_peak
from speed_cnn import SpeedEstimator, SpeedSettings
from speed_cnn.paper import PaperNetwork
from speed_cnn.weights_file import save_weights

STAMPS_S = 0.1 * np.arange(6)


def drive(road, speed_mps, stamps_s=STAMPS_S, settings=None, spoil=lambda _, image: image, mount=None):
    estimator = SpeedEstimator(settings)
    return [
        estimator.step(stamp_s, spoil(index, road.image(speed_mps * stamp_s)), road.camera, 1.5, mount)
        for index, stamp_s in enumerate(stamps_s)
    ]


@pytest.mark.parametrize("speed_mps", [-4.0, 0.0, 1.0, 12.0, 30.0])
def test_speed_and_histogram_agree_with_the_truth(road, speed_mps):
    first, *_, last = drive(road, speed_mps)
    assert first.speed_mps is None and not first.histogram.values.any()
    assert last.speed_mps == pytest.approx(speed_mps, rel=0.04, abs=0.15)
    assert read_peak(last.histogram).speed_mps == pytest.approx(last.speed_mps, abs=0.05)
    assert 0.8 < last.histogram.values.sum() <= 1.0


def test_speed_comes_from_the_stamps(road):
    estimates = drive(road, 8.0, np.array([0.0, 0.1, 0.3, 0.333, 0.7]))
    assert [each.speed_mps for each in estimates[2:]] == pytest.approx([8.0] * 3, rel=0.05)


def test_a_camera_that_faces_back_sees_forward_as_receding(road):
    mount = np.diag([-1.0, -1.0, 1.0, 1.0]) @ BASE_FROM_OPTICAL
    assert drive(road, -20.0, mount=mount)[-1].speed_mps == pytest.approx(20.0, rel=0.04)


def test_bins_are_a_setting(road):
    estimate = drive(road, 9.5, settings=SpeedSettings(bins=16, min_speed=0.0, max_speed=16.0))[-1]
    assert estimate.histogram.values.shape == (16,)
    assert estimate.histogram.values.argmax() == 9


@pytest.mark.parametrize(
    "spoil",
    [
        lambda image: cv2.GaussianBlur(image, (0, 0), 4.0),
        lambda image: cv2.rectangle(image, (80, 50), (400, 200), 0, -1),
        lambda image: image // 40,
        lambda image: np.random.default_rng(int(image.sum())).integers(0, 256, image.shape, np.uint8),
    ],
    ids=["blurred", "blocked", "dark", "noise"],
)
def test_a_spoilt_frame_says_nothing_and_costs_no_other(road, spoil):
    estimates = drive(road, 8.0, spoil=lambda index, image: spoil(image) if index in (2, 4) else image)
    assert not estimates[2].histogram.values.any() and not estimates[4].histogram.values.any()
    assert [estimates[3].speed_mps, estimates[5].speed_mps] == pytest.approx([8.0, 8.0], rel=0.05)


@pytest.mark.parametrize("rows", [35, 60, 100])
def test_something_fixed_in_view_never_gives_a_standstill(road, rows):
    bonnet = np.uint8(road.texture[:rows, :480])
    estimates = drive(road, 10.0, spoil=lambda _, image: np.vstack([image[:-rows], bonnet]))
    speeds = [each.speed_mps for each in estimates if each.speed_mps is not None]
    assert all(speed > 7.0 for speed in speeds)
    assert len(speeds) == 5 or rows > 35


@pytest.mark.parametrize("size, focal", [((64, 64), 40.0), ((65, 67), 3000.0), ((4096, 64), 100.0), ((64, 999), 700.0)])
def test_odd_images_give_finite_histograms(size, focal):
    camera, random = Camera(*size, focal, focal, size[0] / 3, size[1] / 2), np.random.default_rng(0)
    noise = [random.integers(0, 256, size[::-1], np.uint8) for _ in range(2)]
    estimator = SpeedEstimator()
    for index, image in enumerate([noise[0] * 0, *noise, noise[1], noise[0] | 255, noise[0]]):
        values = estimator.step(0.1 * index, image, camera, 1.0).histogram.values
        assert np.isfinite(values).all() and values.min() >= 0 and values.sum() <= 1


def test_bad_input_is_named_and_changes_nothing(road):
    estimator = SpeedEstimator()
    estimator.step(0.0, road.image(0.0), road.camera, 1.5)
    for stamp_s, image, height_m, cause in [
        (0.1, road.image(0.0), 0.0, "camera_height"),
        (0.0, road.image(0.0), 1.5, "stamps must rise"),
        (0.1, road.image(0.0)[1:], 1.5, "480×200"),
    ]:
        with pytest.raises(InputError, match=cause):
            estimator.step(stamp_s, image, road.camera, height_m)
    estimator.warm_up()
    assert estimator.step(0.1, road.image(0.5), road.camera, 1.5).speed_mps == drive(road, 5.0)[1].speed_mps


def test_results_do_not_depend_on_the_thread_count(road):
    threads, runs = torch.get_num_threads(), []
    for count in (3, 1):
        torch.set_num_threads(count)
        runs.append([each.speed_mps for each in drive(road, 7.0)])
    torch.set_num_threads(threads)
    assert runs[0] == runs[1]


def test_the_papers_network_runs_in_any_bins(road, tmp_path):
    save_weights(tmp_path / "paper", PaperNetwork(), ())
    values = drive(road, 5.0, STAMPS_S[:2], SpeedSettings(weights=str(tmp_path / "paper")))[-1].histogram.values
    assert values[10:42].sum() == pytest.approx(1.0)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="torch has no CUDA device")
def test_cuda_agrees_with_the_cpu(road):
    on_gpu = drive(road, 9.0, settings=SpeedSettings(device="cuda"))[-1].speed_mps
    assert on_gpu == pytest.approx(drive(road, 9.0)[-1].speed_mps, abs=0.02)
