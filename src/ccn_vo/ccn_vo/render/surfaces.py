"""The world is made of textured rectangles, most of them faces of upright boxes."""

from typing import NamedTuple

import numpy as np

from ccn_vo.render.grain import GRAIN_TEXELS
from ccn_vo_common.arrays import Array


class Paint(NamedTuple):
    """A surface's look: a piece of the grain, under a grid of panes such as windows."""

    tone: float
    contrast: float
    texel_m: float
    grain_u: float
    grain_v: float
    pane_tone: float = 0.0
    pitch_u_m: float = 1.0
    pitch_v_m: float = 1.0
    share_u: float = 0.0
    share_v: float = 0.0


class Box(NamedTuple):
    """With no height it is a patch on the ground."""

    x: float
    y: float
    heading: float
    length_m: float
    width_m: float
    bottom_m: float
    top_m: float
    paint: Paint


class Surfaces(NamedTuple):
    """Rectangles `corner + [0, 1]·side_u + [0, 1]·side_v`, seen from where `side_u × side_v` points.

    Of two in one plane, the earlier covers the later.
    """

    corner: Array
    side_u: Array
    side_v: Array
    paint: Array

    def take(self, which: Array) -> "Surfaces":
        return Surfaces(*(column[which] for column in self))


def joined(*parts: Surfaces) -> Surfaces:
    return Surfaces(*(np.concatenate(columns) for columns in zip(*parts, strict=True)))


def paint(random: np.random.Generator, tone: float, contrast: float, texel_m: float, *panes: float) -> Paint:
    return Paint(tone, contrast, texel_m, *random.uniform(0, GRAIN_TEXELS, 2), *panes)


def faces(boxes: list[Box]) -> Surfaces:
    """The top and the four walls of each box."""
    x, y, heading, length, width, bottom, top = np.array([box[:-1] for box in boxes], float).reshape(-1, 7).T
    zero = np.zeros_like(x)
    along = np.c_[np.cos(heading), np.sin(heading), zero] * length[:, None]
    across = np.c_[-np.sin(heading), np.cos(heading), zero] * width[:, None]
    up = np.c_[zero, zero, top - bottom]
    foot = np.c_[x, y, bottom] - (along + across) / 2
    paints = np.tile(np.array([box.paint for box in boxes], float).reshape(-1, len(Paint._fields)), (5, 1, 1))
    paints[:, :, Paint._fields.index("grain_u")] += 397.0 * np.arange(5)[:, None]
    surfaces = Surfaces(
        np.concatenate([foot + up, foot, foot + along, foot + along + across, foot + across]),
        np.concatenate([along, along, across, -along, -across]),
        np.concatenate([across, up, up, up, up]),
        np.concatenate(paints),
    )
    return surfaces.take(surfaces.side_v.any(axis=1))
