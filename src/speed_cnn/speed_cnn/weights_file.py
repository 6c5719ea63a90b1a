"""Networks on disk: safetensors, with a format version, a checksum and the names of the training drives."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from ccn_vo_common.errors import InputError
from ccn_vo_common.files import atomic
from speed_cnn.network import RoadNetwork
from speed_cnn.paper import PaperNetwork

FORMAT_VERSION = 1
"""Rises with any change to the networks or to the cues that they read."""
SHIPPED = Path(__file__).parent / "weights" / "road.safetensors"
MAX_BYTES = 64 * 2**20
NETWORKS: dict[str, type[RoadNetwork | PaperNetwork]] = {"road": RoadNetwork, "paper": PaperNetwork}


class Weights(NamedTuple):
    network: RoadNetwork | PaperNetwork
    drives: tuple[str, ...]
    """The real drives that training saw."""


def save_weights(path: Path, network: RoadNetwork | PaperNetwork, drives: Iterable[str]) -> None:
    state = network.state_dict()
    tensors = {name: (value.half() if value.is_floating_point() else value).cpu() for name, value in state.items()}
    kind = next(name for name, known in NETWORKS.items() if isinstance(network, known))
    about = {"format_version": FORMAT_VERSION, "network": kind, "drives": sorted(drives)}
    # One entry, since safetensors writes several in no fixed order.
    metadata = {"speed_cnn": json.dumps({**about, "sha256": _checksum(about, tensors)})}
    with atomic(path) as scratch:
        scratch.write_bytes(save(tensors, metadata))


def load_weights(source: str | Path = "") -> Weights:
    """An empty `source` is the shipped file."""
    path = Path(source).expanduser() if source else SHIPPED
    if not path.is_file():
        raise InputError(f"there is no weights file at {path}: make one with `ccn-vo train`, or leave 'weights' empty")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is too large for speed weights: the limit is {MAX_BYTES >> 20} MB")
    try:
        with safe_open(path, "pt") as file:
            about = json.loads(file.metadata()["speed_cnn"])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if about["format_version"] != FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {about['format_version']!r}, not {FORMAT_VERSION}: train it again"
            )
        if about.pop("sha256") != _checksum(about, tensors) or not all(t.isfinite().all() for t in tensors.values()):
            raise InputError(f"{path} is corrupt: its weights fail their checksum or are not finite")
        network = NETWORKS[about["network"]]()
        network.load_state_dict(tensors)
        return Weights(network.eval(), tuple(about["drives"]))
    except InputError:
        raise
    except (OSError, SafetensorError, LookupError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{path} is not a speed weights file, or is corrupt") from error


def torch_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("setting 'device' is cuda, but this torch finds no CUDA device: use cpu, or a CUDA build")
    return torch.device(name)


def _checksum(about: Mapping[str, object], tensors: Mapping[str, torch.Tensor]) -> str:
    digest = hashlib.sha256(json.dumps(about, sort_keys=True).encode())
    for name in sorted(tensors):
        digest.update(name.encode() + tensors[name].numpy().tobytes())
    return digest.hexdigest()
