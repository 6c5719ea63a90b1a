import json
from dataclasses import replace

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from ccn_vo_common.errors import InputError
from pcnn_vo import OdometrySettings
from pcnn_vo.places.classifier import HIDDEN, Classifier
from pcnn_vo.places.route import Route
from pcnn_vo.places.route_file import load_route, save_route
from pcnn_vo.places.signature import LENGTH
from pcnn_vo.places.store import Landmarks, Places

SETTINGS = OdometrySettings()


def made_up(count=2):
    random, places = np.random.default_rng(0), Places.blank(count, 128)
    for index in range(count):
        places.put(
            index, random.random(LENGTH), Landmarks(random.random((60, 3)), random.integers(256, size=(60, 128)))
        )
    classifier = Classifier(*(random.random(shape, np.float32) for shape in [(LENGTH, HIDDEN), HIDDEN, (HIDDEN, 2), 2]))
    geometry = np.tile(np.eye(4), (count, 1, 1)), np.arange(float(count)), np.tile([0, 0, 1.0], (count, 1))
    return Route(("gate", "Straße <b>"), np.array([0.0, 1.0, 2.0]), classifier, places, *geometry)


@pytest.fixture
def path(tmp_path):
    save_route(made_up(), SETTINGS, tmp_path / "route")
    return tmp_path / "route"


def test_a_route_comes_back_as_it_was_saved(path):
    route = load_route(path, SETTINGS)
    assert route.names == made_up().names
    assert all(map(np.array_equal, route.places, made_up().places))
    save_route(route, SETTINGS, path.with_name("again"))
    assert path.with_name("again").read_bytes() == path.read_bytes()


def test_damaged_bytes_are_refused(path):
    whole, random = path.read_bytes(), np.random.default_rng(0)
    header_end = whole.rindex(b"}}", 0, 4096)
    for trial in range(240):
        damaged, where = bytearray(whole), random.integers(header_end if trial % 2 else len(whole))
        damaged[where] ^= random.integers(1, 256)
        path.write_bytes(whole[:where] if trial % 5 == 0 else damaged)
        with pytest.raises(InputError, match="route") as refusal:
            load_route(path, SETTINGS)
        assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda route: replace(route, names=("one",)),
        lambda route: replace(route, names=("one", "")),
        lambda route: replace(route, poses=2 * route.poses),
        lambda route: replace(route, poses=route.poses[:1]),
        lambda route: replace(route, bounds_m=route.bounds_m[::-1]),
        lambda route: replace(route, distances_m=route.distances_m * np.nan),
        lambda route: replace(route, directions=route.directions.astype(np.float32)),
        lambda route: replace(route, places=route.places._replace(counts=route.places.counts * 100)),
        lambda route: replace(route, places=route.places._replace(depths_m=route.places.depths_m * 0)),
        lambda route: replace(route, places=route.places._replace(descriptors=route.places.descriptors[..., :64])),
    ],
)
def test_senseless_content_is_refused_though_its_checksum_is_right(path, spoil):
    save_route(spoil(made_up()), SETTINGS, path)
    with pytest.raises(InputError, match="damaged"):
        load_route(path, SETTINGS)


@pytest.mark.parametrize(
    ("change", "message"), [({"version": 99}, "format 99"), ({"names": 3}, "damaged"), ({"names": [1, 2]}, "damaged")]
)
def test_a_strange_header_is_refused(path, change, message):
    with safe_open(path, "numpy") as file:
        ((key, header),) = file.metadata().items()
    save_file(load_file(path), path.with_name("other"), {key: json.dumps(json.loads(header) | change)})
    with pytest.raises(InputError, match=message):
        load_route(path.with_name("other"), SETTINGS)


def test_each_refusal_names_its_cause(path):
    with pytest.raises(InputError, match=r"taught with .*descriptor: pcnn"):
        load_route(path, OdometrySettings(descriptor="surf"))
    with pytest.raises(InputError, match="not a file"):
        load_route(path.parent, SETTINGS)
    save_route(made_up(20), SETTINGS, path)
    with pytest.raises(InputError, match="route_memory_mb"):
        load_route(path, OdometrySettings(route_memory_mb=1))
    save_file({"weights": np.zeros(3)}, path)
    with pytest.raises(InputError, match="not a route"):
        load_route(path, SETTINGS)
