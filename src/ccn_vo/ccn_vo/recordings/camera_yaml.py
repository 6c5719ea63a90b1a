"""A camera_info YAML, as `camera_calibration` saves it or as `ros2 topic echo` prints it."""

from pathlib import Path
from typing import Any

import numpy as np
import yaml

from ccn_vo.recordings.text import read_text
from ccn_vo_common.arrays import Array
from ccn_vo_common.decoding import named_as_rectified
from ccn_vo_common.errors import InputError
from ccn_vo_common.frames import Calibration

_SAVED_NAMES = {
    "image_width": "width",
    "image_height": "height",
    "camera_matrix": "k",
    "distortion_coefficients": "d",
    "rectification_matrix": "r",
    "projection_matrix": "p",
}


def read_camera_yaml(path: Path, images_name: str = "") -> Calibration:
    text = read_text(path.expanduser())
    try:
        document = next(yaml.safe_load_all(text))
        fields = {_SAVED_NAMES.get(name, str(name).lower()): value for name, value in document.items()}
        roi = fields.get("roi", {})
        x, y, width, height = (int(roi.get(name, 0)) for name in ("x_offset", "y_offset", "width", "height"))
        return Calibration(
            int(fields["width"]),
            int(fields["height"]),
            _numbers(fields["k"]).reshape(3, 3),
            _numbers(fields.get("p", [0] * 12)).reshape(3, 4),
            _numbers(fields["d"]),
            _numbers(fields.get("r", [0] * 9)).reshape(3, 3),
            str(fields.get("distortion_model", "plumb_bob")),
            binning=(max(int(fields.get("binning_x", 1)), 1), max(int(fields.get("binning_y", 1)), 1)),
            roi=(x, y, width, height),
            already_rectified=named_as_rectified(images_name),
        )
    except KeyError as error:
        problem = f"it lacks {next(saved for saved, name in _SAVED_NAMES.items() if name == error.args[0])}"
    except (StopIteration, AttributeError):
        problem = "it holds no fields"
    except (yaml.YAMLError, TypeError, ValueError, OverflowError, RecursionError) as error:
        problem = " ".join(str(error).split())
    raise InputError(f"{path} is not a camera_info calibration: {problem}")


def _numbers(value: Any) -> Array:
    return np.array([float(number) for number in (value.get("data", ()) if isinstance(value, dict) else value)])
