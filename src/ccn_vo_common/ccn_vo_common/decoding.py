"""From image files and ROS messages to arrays. Messages of rclpy and of rosbags are taken alike."""

import io
import re
import warnings
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, cast

import numpy as np
import PIL.Image
from rosbags.image import ImageError, image_to_cvimage
from rosbags.image.image import to_cvtype

from ccn_vo_common.arrays import Array, Gray
from ccn_vo_common.errors import InputError
from ccn_vo_common.frames import Calibration

MIN_SIDE_PX, MAX_SIDE_PX = 64, 4096

_SIZE_RULE = f"each side must be from {MIN_SIDE_PX} to {MAX_SIDE_PX} px"
_FILE_FORMATS = ("JPEG", "PNG", "BMP", "PPM", "TIFF", "WEBP")
_GENERIC_ENCODINGS = {"8UC1": "mono8", "8UC3": "bgr8", "8UC4": "bgra8", "16UC1": "mono16", "16UC3": "bgr16"}
# kitti2bag publishes rectified images as image_raw, beside the K and D of the raw lens.
_RECTIFIED_TOPIC = re.compile(r"(?<![a-z])rect(ified)?(?![a-z])|kitti/camera_(gray|color)_(left|right)/")

warnings.filterwarnings("ignore", category=PIL.Image.DecompressionBombWarning)  # `check_size` refuses such images.


@dataclass(frozen=True)
class Compressed:
    """The bytes of an image file, with the fields of a `sensor_msgs/CompressedImage`."""

    format: str
    data: bytes


class Decoder:
    """Turns the pictures of one rig into 8-bit grey.

    A 16-bit image seldom fills its range. The bits in use are remembered, so that a dark frame stays dark.
    """

    def __init__(self) -> None:
        self._bits_used = 8

    def decode(self, picture: Any) -> Gray:
        """`picture` is an Image, a CompressedImage or a `Compressed`."""
        pixels = _decompress(picture) if hasattr(picture, "format") else _unpack(picture)
        if pixels.dtype != np.uint8:
            bits = int(pixels.max()).bit_length()
            self._bits_used = max(self._bits_used, bits + bits % 2)
            pixels = pixels >> (self._bits_used - 8)
        # Numba would compile every kernel once more for a read-only array.
        return np.require(pixels, np.uint8, ["C", "W"])


def check_size(width: int, height: int, views: int = 1) -> None:
    if not (MIN_SIDE_PX <= width <= MAX_SIDE_PX * views and MIN_SIDE_PX <= height <= MAX_SIDE_PX):
        raise InputError(f"the image is {width}x{height}; {_SIZE_RULE}")


def _decompress(picture: Any) -> Array:
    try:
        with PIL.Image.open(io.BytesIO(picture.data), formats=_FILE_FORMATS) as image:
            check_size(*image.size, views=2)
            image.draft("L", None)  # A colour JPEG then decodes only its luma.
            pixels = np.array(image if image.mode[0] == "I" or image.mode == "L" else image.convert("L"))
    except InputError:
        raise
    except PIL.UnidentifiedImageError:
        raise InputError("the data is not a JPEG, PNG or other known image") from None
    except PIL.Image.DecompressionBombError:
        raise InputError(f"the image is too large; {_SIZE_RULE}") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"the image is corrupt: {error}") from None
    if bayer := re.match(r"bayer_[bgr]{4}", picture.format):
        return _to_gray(pixels, pixels.shape, f"{bayer[0]}{8 * pixels.itemsize}")
    return pixels


def _unpack(image: Any) -> Array:
    encoding = _GENERIC_ENCODINGS.get(image.encoding, image.encoding.lower())
    height, width, data = image.height, image.width, np.frombuffer(image.data, np.uint8)
    if encoding in ("nv12", "nv21", "nv24"):
        # The luma plane comes first. Some drivers count the chroma rows in the height.
        encoding, height = "mono8", height * 2 // 3 if len(data) == height * image.step else height
    check_size(width, height, views=2)
    try:
        bits, _, _, channels = to_cvtype(encoding)
    except ImageError:
        raise InputError(f"the image encoding {image.encoding!r} is not supported") from None
    row_bytes = width * channels * bits // 8
    step = image.step or row_bytes
    if step < row_bytes or len(data) < height * step:
        raise InputError(f"the image is corrupt: {len(data)} bytes, step {step}, for {width}x{height} {encoding}")
    rows = np.ascontiguousarray(data[: height * step].reshape(height, step)[:, :row_bytes])
    return _to_gray(rows, (height, width), encoding, bool(image.is_bigendian))


def _to_gray(data: Array, shape: tuple[int, ...], encoding: str, big_endian: bool = False) -> Array:
    image = SimpleNamespace(height=shape[0], width=shape[1], encoding=encoding, is_bigendian=big_endian, data=data)
    return image_to_cvimage(cast(Any, image), "mono16" if encoding.endswith("16") else "mono8")


def stamp_ns(message: Any) -> int:
    return int(message.header.stamp.sec) * 10**9 + int(message.header.stamp.nanosec)


def named_as_rectified(image_topic: str) -> bool:
    return bool(_RECTIFIED_TOPIC.search(image_topic))


def calibration_from(info: Any, image_topic: str = "") -> Calibration:
    """Read a CameraInfo. The name of the images' topic tells whether they are likely to be rectified already."""
    k, d, r, p = (np.array(getattr(info, name if hasattr(info, name) else name.upper()), float) for name in "kdrp")
    return Calibration(
        info.width,
        info.height,
        k.reshape(3, 3),
        p.reshape(3, 4),
        d,
        r.reshape(3, 3),
        info.distortion_model,
        binning=(max(info.binning_x, 1), max(info.binning_y, 1)),
        roi=(info.roi.x_offset, info.roi.y_offset, info.roi.width, info.roi.height),
        frame_id=info.header.frame_id.lstrip("/"),
        already_rectified=named_as_rectified(image_topic),
    )
