import struct
import zlib
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ccn_vo_common.decoding import Compressed, Decoder
from ccn_vo_common.errors import InputError
from ccn_vo_common.frames import Calibration, Frame
from ccn_vo_common.intake import Intake


def image(array, encoding, **fields):
    layout = {"height": len(array), "width": array.shape[1], "step": array[0].nbytes, "is_bigendian": 0}
    return SimpleNamespace(**{**layout, "encoding": encoding, "data": array.tobytes(), **fields})


@pytest.mark.parametrize(("encoding", "red_at"), [("rgb8", 0), ("bgr8", 2), ("rgba8", 0), ("bgra8", 2)])
def test_the_order_of_channels_counts(encoding, red_at):
    red = np.zeros((64, 64, len(encoding) - 1), np.uint8)
    red[..., red_at] = 255
    assert Decoder().decode(image(red, encoding))[30, 30] == 76


@pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
def test_the_bayer_pattern_counts(pattern):
    red = np.tile(np.array([255 * (colour == "r") for colour in pattern], np.uint8).reshape(2, 2), (32, 32))
    assert Decoder().decode(image(red, f"bayer_{pattern}8"))[30, 30] == 76


def test_a_dark_16_bit_frame_stays_dark():
    decoder = Decoder()
    levels = [decoder.decode(image(np.full((64, 64), level, np.uint16), "mono16"))[0, 0] for level in (4095, 160)]
    assert levels == [255, 10]


@pytest.mark.parametrize(("width", "height"), [(9000, 100), (5000, 5000), (60000, 60000), (63, 100)])
def test_a_size_past_the_limits_is_refused_from_the_header_alone(width, height):
    png = bytearray(cv2.imencode(".png", np.zeros((64, 64), np.uint8))[1])
    png[16:24] = struct.pack(">II", width, height)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    for picture in (Compressed("png", bytes(png)), image(np.zeros((1, 1), "u1"), "mono8", width=width, height=height)):
        with pytest.raises(InputError, match="from 64 to 4096 px"):
            Decoder().decode(picture)


def test_only_an_image_of_two_views_may_be_wider():
    k = np.array([[900.0, 0, 2100], [0, 900, 32], [0, 0, 1]])
    with pytest.raises(InputError, match=r"4200x64.*from 64 to 4096 px"):
        Intake(Calibration(4200, 64, k, np.c_[k, np.zeros(3)])).prepare(Frame(1, np.zeros((64, 4200), np.uint8), None))


@settings(max_examples=300)
@given(
    st.sampled_from(["mono8", "mono16", "rgb16", "nv12", "yuyv", "bayer_rggb16", "32FC1", "8UC2", "8UC0", "16SC1", ""]),
    st.integers(60, 70),
    st.integers(60, 99),
    st.sampled_from([0, 64, 67, 140, 301, 420]),
    st.sampled_from([0, 6000, 50_000]),
)
def test_any_layout_gives_grey_or_an_error(encoding, width, height, step, size):
    message = SimpleNamespace(
        encoding=encoding, width=width, height=height, step=step, is_bigendian=1, data=bytes(size)
    )
    try:
        gray = Decoder().decode(message)
    except InputError as error:
        assert "image" in str(error)
    else:
        assert (gray.dtype, gray.shape[1:], gray.flags.c_contiguous) == (np.uint8, (width,), True)
