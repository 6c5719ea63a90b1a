"""Checks a calibration, and fits it to the images that really arrive."""

from dataclasses import replace

import numpy as np

from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.errors import InputError
from ccn_vo_common.frames import Calibration

MIN_BASELINE_M, MAX_BASELINE_M = 0.002, 5.0
FISHEYE_MODELS = ("equidistant", "fisheye")
_PINHOLE_MODELS = ("plumb_bob", "rational_polynomial", "radtan", "")


def completed(given: Calibration) -> Calibration:
    """Fill in what drivers leave at zero, and refuse what cannot be a camera."""
    if not all(np.abs(values).max(initial=0) < 1e9 for values in (given.k, given.d, given.r, given.p)):
        raise InputError("the calibration holds values that are not finite numbers")
    has_k, has_p = (min(matrix[0, 0], matrix[1, 1]) > 1 for matrix in (given.k, given.p))
    if not has_k and not has_p:
        raise InputError("the camera is uncalibrated: K and P of its calibration hold no focal length")
    d = np.trim_zeros(given.d, "b") if has_k else np.zeros(0)
    fisheye = given.distortion_model in FISHEYE_MODELS
    if len(d) > (4 if fisheye else 14) or (len(d) and not fisheye and given.distortion_model not in _PINHOLE_MODELS):
        raise InputError(
            f"the calibration's model {given.distortion_model!r} with {len(d)} coefficients is not supported: "
            "use plumb_bob, rational_polynomial or equidistant"
        )
    r = given.r if has_k and given.r.any() else np.eye(3)
    if not np.allclose(r @ r.T, np.eye(3), atol=0.01):
        raise InputError("R of the calibration is not a rotation")
    size = next(size for size in ((4,) if fisheye else (5, 8, 14)) if size >= len(d))
    return replace(
        given,
        k=given.k if has_k else given.p[:, :3],
        p=given.p if has_p else np.c_[given.k, np.zeros(3)],
        d=np.pad(d, (0, size - len(d))),
        r=r,
        distortion_model=given.distortion_model if has_k else "plumb_bob",
    )


def delivered_size(calibration: Calibration) -> tuple[int, int]:
    """The size of the image after the ROI and binning."""
    (_, _, width, height), (x_bin, y_bin) = calibration.roi, calibration.binning
    return (width or calibration.width) // x_bin, (height or calibration.height) // y_bin


def fitted(calibration: Calibration, width: int, height: int) -> Calibration:
    """The calibration in the pixels of an image of this size, with no ROI or binning left to apply."""
    stated = (calibration.width, calibration.height)
    (x_offset, y_offset, _, _), (x_bin, y_bin) = calibration.roi, calibration.binning
    off_centre = abs(calibration.p[0, 2] / width - 0.5) > 0.3
    # Some drivers state the size after binning and ROI. Most of those have adapted the matrices too.
    if (x_bin > 1 and off_centre) if (width, height) == stated else (width, height) == delivered_size(calibration):
        image_from_sensor = np.array(
            [
                [1 / x_bin, 0.0, (0.5 - x_offset) / x_bin - 0.5],
                [0.0, 1 / y_bin, (0.5 - y_offset) / y_bin - 0.5],
                [0.0, 0.0, 1.0],
            ]
        )
        calibration = replace(calibration, k=image_from_sensor @ calibration.k, p=image_from_sensor @ calibration.p)
    elif stated == (0, 0):
        if off_centre:
            raise InputError(
                f"the image is {width}x{height}, but its calibration is for another size: "
                f"it has the centre at {calibration.p[0, 2]:.0f}, {calibration.p[1, 2]:.0f}"
            )
    # kitti2bag exchanges width and height. An image that was really turned shows in the centre's place.
    elif (width, height) != stated and ((height, width) != stated or _portrait(calibration) != (height > width)):
        expected = delivered_size(calibration)
        hint = "; if it holds both views, set side_by_side" if (width, height) == (2 * expected[0], expected[1]) else ""
        raise InputError(f"the image is {width}x{height}, but its calibration is for {expected[0]}x{expected[1]}{hint}")
    return replace(calibration, width=width, height=height, binning=(1, 1), roi=(0, 0, 0, 0))


def _portrait(calibration: Calibration) -> bool:
    return bool(calibration.p[1, 2] > calibration.p[0, 2])


def as_pair(
    left: Calibration, right: Calibration, left_from_right: Transform | None
) -> tuple[Calibration, Calibration]:
    """The two calibrations with a checked baseline in their P, taken from TF where P has none."""
    x, y = _position(right) - _position(left)
    source = "P[3]"
    if x == y == 0 and left_from_right is not None and left_from_right[:3, 3].any():
        (x, y, _), source = left_from_right[:3, 3], "TF"
    if abs(y) > abs(x):
        raise InputError(f"the calibration ({source}) has the cameras one above the other; they must be side by side")
    if x == 0:
        raise InputError(
            f"the calibration gives no baseline: P[3] is equal ({right.p[0, 3]:g}) for both cameras, and TF does not "
            "part them; the right camera's P[3] must be -fx × baseline"
        )
    if x < 0:
        raise InputError(
            f"the calibration puts the right camera {-x:.3g} m to the left: the cameras are swapped, "
            f"or {source} has the wrong sign"
        )
    if not MIN_BASELINE_M <= x <= MAX_BASELINE_M:
        cause = "it must be in metres, not millimetres (mm)" if x > MAX_BASELINE_M else "P[3] must be -fx × baseline"
        raise InputError(f"the calibration ({source}) gives a baseline of {x:.3g} m: {cause}")
    return (left, right) if left_from_right is None or source != "TF" else _joined_by_tf(left, right, left_from_right)


def baseline_m(left: Calibration, right: Calibration) -> float:
    return float(_position(right)[0] - _position(left)[0])


def _position(calibration: Calibration) -> Array:
    """x and y of the camera in the rig, in metres, from P = K [I | −position]."""
    return -calibration.p[:2, 3] / calibration.p.diagonal()[:2]


def _joined_by_tf(left: Calibration, right: Calibration, left_from_right: Transform) -> tuple[Calibration, Calibration]:
    length_m = np.linalg.norm(left_from_right[:3, 3])
    if np.allclose(left.r, np.eye(3)) and np.allclose(right.r, np.eye(3)):
        # Each camera was calibrated alone: turn both to look square to the baseline.
        x_axis = left_from_right[:3, 3] / length_m
        y_axis = np.cross([0.0, 0.0, 1.0], x_axis) / np.hypot(*x_axis[:2])
        rectified_from_left = np.array([x_axis, y_axis, np.cross(x_axis, y_axis)])
        left = _turned(left, rectified_from_left, left.p)
        right = _turned(right, rectified_from_left @ left_from_right[:3, :3], left.p)
    p = right.p.copy()
    p[0, 3] = -p[0, 0] * (_position(left)[0] + length_m)
    return left, replace(right, p=p)


def _turned(camera: Calibration, r: Array, p: Array) -> Calibration:
    if camera.already_rectified:  # Its own lens is undone, but the turn is still to come.
        camera = without_lens(camera)
    return replace(camera, r=r, p=p)


def without_lens(camera: Calibration) -> Calibration:
    """The calibration of the images after rectification."""
    return replace(
        camera, k=camera.p[:, :3], d=np.zeros(5), r=np.eye(3), distortion_model="plumb_bob", already_rectified=False
    )
