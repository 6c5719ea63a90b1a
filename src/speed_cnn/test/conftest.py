"""A textured flat road between two walls, seen exactly by any pinhole."""

import cv2
import numpy as np
import pytest

from ccn_vo_common.camera import Camera

TEXELS_PER_M = 25


class Road:
    camera = Camera(480, 200, 300.0, 300.0, 239.5, 99.5)

    def __init__(self):
        noise = np.random.default_rng(0).standard_normal((3, 512, 512), np.float32)
        layers = [cv2.GaussianBlur(layer, (0, 0), sigma) for layer, sigma in zip(noise, (1.5, 4, 10), strict=True)]
        self.texture = 120 + sum(18 * layer / layer.std() for layer in layers)

    def image(self, distance_m, height_m=1.5, pitch_deg=0.0, camera=camera):
        u, v = np.meshgrid(np.arange(camera.width), np.arange(camera.height))
        rays = np.dstack([(u - camera.cx) / camera.fx, (v - camera.cy) / camera.fy, np.ones(u.shape)])
        x, y, z = (rays @ cv2.Rodrigues(np.radians([pitch_deg, 0.0, 0.0]))[0]).transpose(2, 0, 1)
        to_road, to_wall = height_m / np.maximum(y, 1e-6), 7.0 / np.maximum(np.abs(x), 1e-6)
        reach = np.minimum(to_road, to_wall)
        across = np.where(to_road < to_wall, x * reach, y * reach / 2)
        along = (z * reach + distance_m) * np.where(to_road < to_wall, 1.0, 0.3)
        maps = (np.float32(coordinate * TEXELS_PER_M % 511) for coordinate in (across, along))
        grey = cv2.remap(self.texture, *maps, cv2.INTER_LINEAR)
        return np.uint8(np.clip(120 + (grey - 120) * np.exp(-((reach / 40) ** 2)), 1, 255))


@pytest.fixture(scope="session")
def road():
    return Road()
