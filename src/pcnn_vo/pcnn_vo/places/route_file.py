"""A route as one safetensors file, which holds numbers and text and nothing that can run."""

import json
import zlib
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ccn_vo_common.arrays import Array
from ccn_vo_common.errors import InputError
from ccn_vo_common.files import atomic
from pcnn_vo.features import descriptor_length
from pcnn_vo.places import signature
from pcnn_vo.places.classifier import HIDDEN, Classifier
from pcnn_vo.places.route import Route
from pcnn_vo.places.store import LANDMARKS, Places
from pcnn_vo.settings import OdometrySettings

VERSION = 1
"""Raise it when the layout, the signature or a descriptor changes."""
_KEY = "ccn_vo.route"
_GEOMETRY = ("bounds_m", "poses", "distances_m", "directions")
_LARGEST_VALUE = 1e7


def save_route(route: Route, settings: OdometrySettings, path: Path) -> None:
    arrays = {name: np.ascontiguousarray(array) for name, array in _arrays(route).items()}
    header = {"version": VERSION, "features": _features(settings), "names": route.names, "crc32": _checksum(route)}
    with atomic(path) as scratch:
        scratch.write_bytes(save(arrays, {_KEY: json.dumps(header)}))


def load_route(path: Path, settings: OdometrySettings) -> Route:
    try:
        if not path.is_file():
            raise InputError(f"route {path} is not a file: make one with `ccn-vo teach`")
        if (megabytes := path.stat().st_size / 1e6) > settings.route_memory_mb:
            raise InputError(f"route {path} takes {megabytes:.1f} MB: raise the setting 'route_memory_mb'")
        return _read(path, settings)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"route {path} cannot be read: {error}") from error
    except (SafetensorError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not a route from `ccn-vo teach`") from error


def _read(path: Path, settings: OdometrySettings) -> Route:
    with safe_open(path, "numpy") as file:
        header = json.loads(file.metadata()[_KEY])
        if header["version"] != VERSION:
            raise InputError(f"route {path} has format {header['version']!r}, not {VERSION}: teach it again")
        if header["features"] != _features(settings):
            raise InputError(f"route {path} was taught with {header['features']!r}, not {_features(settings)!r}")
        route = Route(
            names=tuple(header["names"]),
            classifier=Classifier(*map(file.get_tensor, Classifier._fields)),
            places=Places(*map(file.get_tensor, Places._fields)),
            **{name: file.get_tensor(name) for name in _GEOMETRY},
        )
    if not _is_sound(route, descriptor_length(settings)) or header["crc32"] != _checksum(route):
        raise ValueError("inconsistent content")
    return route


def _features(settings: OdometrySettings) -> str:
    return f"detector: {settings.detector}, descriptor: {settings.descriptor}"


def _arrays(route: Route) -> dict[str, Array]:
    return route.classifier._asdict() | route.places._asdict() | {name: getattr(route, name) for name in _GEOMETRY}


def _checksum(route: Route) -> int:
    checksum = zlib.crc32("\n".join(route.names).encode())
    for array in _arrays(route).values():
        checksum = zlib.crc32(np.ascontiguousarray(array).data, checksum)
    return checksum


def _is_sound(route: Route, descriptor_length: int) -> bool:
    """The kernels trust shapes and counts, and the pose graph trusts rotations."""
    count, scenes, places = len(route.poses), len(route.names), route.places
    layout = [
        *((shape, np.float32) for shape in ((signature.LENGTH, HIDDEN), (HIDDEN,), (HIDDEN, scenes), (scenes,))),
        *(((count, *column.shape[1:]), column.dtype) for column in Places.blank(0, descriptor_length)),
        *((shape, np.float64) for shape in ((scenes + 1,), (count, 4, 4), (count,), (count, 3))),
    ]
    arrays = _arrays(route).values()
    if not (count and scenes and all(route.names) and [(array.shape, array.dtype) for array in arrays] == layout):
        return False
    if not all(array.min() > -_LARGEST_VALUE and array.max() < _LARGEST_VALUE for array in arrays):
        return False
    rotations = route.poses[:, :3, :3]
    return bool(
        np.all((places.counts > 0) & (places.counts <= LANDMARKS) & (places.depths_m > 1e-3))
        and np.all(np.diff(route.bounds_m) >= 0)
        and np.all(np.diff(route.distances_m) >= 0)
        and np.allclose(rotations @ rotations.transpose(0, 2, 1), np.eye(3), atol=1e-4)
        and np.all(np.linalg.det(rotations) > 0)
        and np.allclose(route.poses[:, 3], (0, 0, 0, 1))
    )
