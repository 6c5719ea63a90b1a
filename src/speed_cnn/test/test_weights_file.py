import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from ccn_vo_common.errors import InputError
from speed_cnn import weights_file
from speed_cnn.weights_file import SHIPPED, load_weights, save_weights


def test_the_shipped_file_is_small_and_saves_back_to_the_same_bytes(tmp_path):
    weights = load_weights()
    save_weights(tmp_path / "copy", *weights)
    assert (tmp_path / "copy").read_bytes() == SHIPPED.read_bytes()
    assert SHIPPED.stat().st_size < 5e6
    assert all(name in (SHIPPED.parent / "MODEL_CARD.md").read_text(encoding="utf-8") for name in weights.drives)


def test_any_damage_is_refused_or_harmless(tmp_path):
    good, random = SHIPPED.read_bytes(), np.random.default_rng(0)
    header_end, refused = 8 + int.from_bytes(good[:8], "little"), 0
    for trial in range(300):
        data, at = bytearray(good), random.integers(header_end if trial % 2 else len(good))
        if trial % 5:
            data[at] ^= 1 << random.integers(8)
        else:
            del data[at:]
        path = tmp_path / str(trial)
        path.write_bytes(data)
        try:
            save_weights(path, *load_weights(path))
            assert path.read_bytes() == good
        except InputError as error:
            assert "\n" not in str(error)
            refused += 1
    assert refused > 280


def test_other_files_are_refused_by_cause(tmp_path, monkeypatch):
    network = load_weights().network
    save_file({"weight": torch.zeros(3)}, tmp_path / "foreign")
    torch.save(network.state_dict(), tmp_path / "pickle")
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(2**30)
    with monkeypatch.context() as patch:
        patch.setattr(weights_file, "FORMAT_VERSION", 99)
        save_weights(tmp_path / "newer", network, ())
    network.vote_out.bias.data[:] = torch.nan
    save_weights(tmp_path / "nan", network, ())

    causes = {"absent": "no weights file", "foreign": "not a speed", "pickle": "not a speed", "huge": "too large"}
    for name, cause in (causes | {"newer": "format version 99", "nan": "not finite"}).items():
        with pytest.raises(InputError, match=cause):
            load_weights(tmp_path / name)
