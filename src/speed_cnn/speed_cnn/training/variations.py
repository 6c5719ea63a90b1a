"""Other rigs, other light and things in the way, made from the views of one real or rendered drive."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from ccn_vo_common.arrays import Array, Gray
from ccn_vo_common.camera import Camera
from speed_cnn.view import View


def reprojected(image: Gray, camera: Camera, other: Camera, other_from_camera: Array) -> Array:
    """What another lens, turned about the same point, would see. It is black where the first saw nothing."""
    homography = other.matrix @ other_from_camera @ np.linalg.inv(camera.matrix)
    return cv2.warpPerspective(image, homography, (other.width, other.height))


def mirrored(view: View) -> View:
    camera = replace(view.camera, cx=view.camera.width - 1 - view.camera.cx)
    return View(view.stamp_s, np.ascontiguousarray(view.image[:, ::-1]), camera)


def on_another_rig(views: list[View], random: Generator) -> tuple[list[View], Array]:
    """The views through another lens on another mount, and the rotation from the old camera to the new."""
    camera = views[0].camera
    turn = cv2.Rodrigues(np.radians(random.uniform(-1, 1, 3) * np.array([random.choice([3, 10]), 3, 2.5])))[0]
    focal = camera.fy * random.uniform(0.7, 1.3)
    width, height = (2 * round(focal * half) for half in random.uniform((0.35, 0.26), (0.9, 0.5)))
    other = Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)
    return [View(view.stamp_s, reprojected(view.image, camera, other, turn), other) for view in views], turn


def with_fixed_object(images: list[Array], random: Generator) -> list[Array]:
    """A bonnet, a strut, a sticker or a reflection in the windscreen."""
    height, width = images[0].shape
    mask = np.zeros((height, width), np.float32)
    kind = random.choice(["bonnet", "shape", "reflection"], p=(0.4, 0.45, 0.15))
    if kind == "bonnet":
        axes = round(width * random.uniform(0.3, 2.0)), round(height * random.uniform(0.08, 0.42))
        cv2.ellipse(mask, (width // 2, height), axes, 0, 0, 360, (1.0,), -1)
    elif kind == "shape":
        for _ in range(random.integers(1, 3)):
            centre, half = random.uniform((0.1, 0.3), (0.9, 1.0)), random.uniform((0.02, 0.08), (0.3, 0.5))
            corners = ((centre + np.array([[-1], [1]]) * half) * (width, height)).astype(int).tolist()
            cv2.rectangle(mask, corners[0], corners[1], (1.0,), -1)
    else:
        mask[round(height * random.uniform(0.0, 0.7)) :] = random.uniform(0.05, 0.35)
    texture = _texture(images[random.integers(len(images))], random)
    return [cv2.blendLinear(texture, image, mask, 1 - mask) for image in images]


def with_crossing_object(images: list[Array], random: Generator) -> list[Array]:
    height, width = images[0].shape
    texture = _texture(images[0], random)
    top, bottom = (height * random.uniform((-0.5, 0.6), (0.4, 1.3))).clip(0, height).astype(int)
    length, step = round(width * random.uniform(0.1, 1.0)), random.uniform(-0.07, 0.07) * width
    crossed = []
    for index, image in enumerate(images):
        columns = np.arange(length) + round((width - length) / 2 + (index - len(images) / 2) * step)
        seen = np.flatnonzero((columns >= 0) & (columns < width))
        crossed.append(image.copy())
        crossed[-1][top:bottom, columns[seen]] = texture[top:bottom, seen]
    return crossed


def with_shadows(images: list[Array], random: Generator) -> list[Array]:
    """Of our own vehicle, or of others at about our speed: edges on the road that do not pass with it."""
    height, width = images[0].shape
    vanishing = np.array([width / 2, height * random.uniform(0.4, 0.55)])
    count = random.integers(1, 4)
    centres = random.uniform((0.15, 0.65), (0.85, 1.0), (count, 1, 2))
    outlines = (centres + random.uniform(-1, 1, (count, 6, 2)) * (0.16, 0.14)) * (width, height) - vanishing
    growths = 1 + random.normal(0.0, 0.015, (count, 1, 1)) * (random.random((count, 1, 1)) < 0.7)
    light, penumbra_px = random.uniform((40, 0.5), (170, 2.0))
    shaded = []
    for index, image in enumerate(images):
        mask = np.full((height, width), 255, np.uint8)
        for outline in vanishing + outlines * growths ** (index - len(images) / 2):
            cv2.fillPoly(mask, [(16 * outline).astype(np.int32)], (light,), cv2.LINE_AA, shift=4)
        shaded.append(cv2.multiply(image, cv2.GaussianBlur(mask, (0, 0), penumbra_px), scale=1 / 255))
    return shaded


def another_sensor(random: Generator, shape: tuple[int, ...]) -> Callable[[Array], Array]:
    """Softer, darker, noisier or more compressed, with a gain that flickers."""
    harsh = random.random() < 0.35
    blur_px, noise = random.uniform((0.2, 0.5), (1.3, 4.0) if harsh else (0.5, 1.2))
    gain, gamma, flicker = np.exp(random.uniform((-1.2 if harsh else -0.3, -0.4, -6), (0.4, 0.4, -2.5)))
    curve = 255 * (np.arange(256) / 255) ** gamma * gain
    quality = int(random.integers(35, 90)) if harsh and random.random() < 0.5 else None
    size = shape[0] * shape[1]
    grain = noise * random.standard_normal(2 * size, np.float32)

    def expose(image: Array) -> Array:
        table = (curve * np.exp(flicker * random.standard_normal())).astype(np.float32)
        light = cv2.LUT(cv2.GaussianBlur(image, (0, 0), blur_px), table)
        start = random.integers(size)
        image = cv2.add(light, grain[start : start + size].reshape(shape), dtype=cv2.CV_8U)
        if quality is None:
            return image
        encoded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
        return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE))

    return expose


def spoilt(image: Array, kind: int, random: Generator) -> Array:
    """Blurred, blocked, dark or mere noise, for `kind` from 0 to 3."""
    if kind == 0:
        return cv2.GaussianBlur(image, (0, 0), random.uniform(2.5, 9.0))
    if kind == 1:
        height, width = image.shape
        top, left, right = (random.uniform((0, 0, 0.7), (0.5, 0.3, 1)) * (height, width, width)).astype(int)
        image = image.copy()
        image[top:, left:right] = random.choice([0, 0, 128, 255])
        return image
    if kind == 2:
        return cv2.convertScaleAbs(image, alpha=float(random.choice([0.0, 0.01, 0.04])))
    return random.integers(0, random.choice([4, 32, 256]), image.shape, np.uint8)


def _texture(image: Array, random: Generator) -> Array:
    """Some other part of the scene, or blobs of any size and contrast."""
    height, width = image.shape
    if random.random() < 0.5:
        return np.roll(image[:: random.choice([-1, 1])], random.integers((height, width)), axis=(0, 1))
    blob_px, contrast = random.uniform((1.5, 2), (12, 70))
    blobs = random.normal(random.uniform(30, 200), contrast, (int(height / blob_px) + 2, int(width / blob_px) + 2))
    return cv2.resize(blobs.clip(0, 255).astype(np.uint8), (width, height), interpolation=cv2.INTER_CUBIC)
