"""The way from a camera's frames to the cores: split, fit, rectify, and check the pair."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from ccn_vo_common.alignment import Alignment, measure_alignment
from ccn_vo_common.arrays import Gray, Transform
from ccn_vo_common.calibration import as_pair, baseline_m, completed, delivered_size, fitted
from ccn_vo_common.camera import Camera, StereoCamera
from ccn_vo_common.decoding import check_size
from ccn_vo_common.errors import InputError
from ccn_vo_common.frames import Calibration, Frame
from ccn_vo_common.input_settings import IntakeSettings
from ccn_vo_common.rectification import Rectifier

_FAULTY_PAIRS_TO_REFUSE = 3
_UNCLEAR_PERIOD = 10


class Intake:
    """Prepares the frames of one rig. `camera` and `stereo` describe the frame that was prepared last.

    The rows of a pair are examined until one pair shows them to be right; after that the check costs nothing.
    """

    def __init__(
        self,
        left: Calibration,
        right: Calibration | None = None,
        settings: IntakeSettings | None = None,
        left_from_right: Transform | None = None,
    ) -> None:
        self._settings = settings or IntakeSettings()
        left = completed(left)
        self._cameras = (left,) if right is None else as_pair(left, completed(right), left_from_right)
        believed = self._cameras[0].already_rectified
        self.already_rectified = {"always": False, "never": True}.get(self._settings.rectify, believed)
        self.confirmed = right is None
        self._shape: tuple[int, ...] = ()
        self._faulty_pairs = self._unclear_pairs = 0
        self._lagged = False
        self._fault = ""
        self._rival: Rectifier | None = None
        self._previous: tuple[Gray, Gray] | None = None

    @property
    def camera(self) -> Camera:
        if not self._shape:
            self._fit(*delivered_size(self._cameras[0]))
        return self._rectifier.camera

    @property
    def stereo(self) -> StereoCamera | None:
        return StereoCamera(self.camera, baseline_m(*self._cameras)) if len(self._cameras) == 2 else None

    @property
    def in_doubt(self) -> bool:
        """The pair looks wrong, but too few frames have been seen to refuse it."""
        return self._faulty_pairs > 0

    def keep_camera(self) -> None:
        """From now on, do not go back on whether the images are already rectified."""
        self._rival = None

    def prepare(self, frame: Frame) -> Frame:
        left, right = self._views(frame)
        for image in (left, right):
            if image is not None and image.shape != self._shape:
                self._fit(*image.shape[::-1])
        if left is not None and right is not None:
            if left.shape != right.shape:
                sizes = ("{1}x{0}".format(*image.shape) for image in (left, right))
                raise InputError("the left image is {} and the right {}; they must be equal".format(*sizes))
            if not self.confirmed:
                self._examine(left, right)
        if self._faulty_pairs >= _FAULTY_PAIRS_TO_REFUSE:
            raise InputError(self._fault)
        return replace(
            frame,
            left=None if left is None else self._rectifier.apply(0, left),
            right=None if right is None else self._rectifier.apply(1, right),
        )

    def _views(self, frame: Frame) -> tuple[Gray | None, Gray | None]:
        left, right = frame.left, frame.right
        if self._settings.side_by_side and left is not None and left.shape[1] != delivered_size(self._cameras[0])[0]:
            half = left.shape[1] // 2
            left, right = np.ascontiguousarray(left[:, :half]), np.ascontiguousarray(left[:, -half:])
        return left, right if len(self._cameras) == 2 else None

    def _fit(self, width: int, height: int) -> None:
        cameras = [fitted(camera, width, height) for camera in self._cameras]
        check_size(width, height)
        self._rectifier = Rectifier(cameras, self.already_rectified)
        self._shape, self._previous, self._rival = (height, width), None, None
        if self._settings.rectify == "auto" and not self.confirmed:
            with suppress(InputError):
                rival = Rectifier(cameras, not self.already_rectified)
                self._rival = rival if rival.changes_images or self._rectifier.changes_images else None

    def _examine(self, left: Gray, right: Gray) -> None:
        # A view that stays featureless is looked at only now and then.
        self._unclear_pairs += 1
        if self._unclear_pairs > _UNCLEAR_PERIOD and self._unclear_pairs % _UNCLEAR_PERIOD:
            return
        if (alignment := self._choose_rectifier(left, right)) is None:
            return
        lagging = not alignment.good and self._explained_by_lag(left, right)
        if alignment.good or (lagging and self._lagged):  # Once could be a bump in the road.
            self.confirmed, self._faulty_pairs, self._previous, self._rival = True, 0, None, None
            return
        self._unclear_pairs, self._lagged, self._previous = 0, lagging, (left, right)
        if not lagging:
            self._faulty_pairs += 1
            self._fault = self._cause(alignment, left, right)

    def _cause(self, alignment: Alignment, left: Gray, right: Gray) -> str:
        # Unrectified views that are swapped go through each other's lens, which parts their rows as well.
        exchanged = (_alignment(rectifier, right, left) for rectifier in (self._rectifier, self._rival) if rectifier)
        if alignment.swapped or any(each and each.good for each in exchanged):
            return "the cameras are swapped: the left image shows the right view; exchange the two"
        return (
            f"the rows of the two images are {alignment.row_error_px:.1f} px apart after rectification: "
            "the calibration does not fit these cameras, or they do not expose together"
        )

    def _choose_rectifier(self, left: Gray, right: Gray) -> Alignment | None:
        """Go over to the other reading of the calibration if it aligns the rows clearly better."""
        alignment = _alignment(self._rectifier, left, right)
        if self._rival and (other := _alignment(self._rival, left, right)):
            better = alignment is None or other.row_error_px < 0.6 * alignment.row_error_px
            if better and other.rows_agree:
                self._rectifier, self._rival = self._rival, self._rectifier
                self.already_rectified = not self.already_rectified
                return other
        return alignment

    def _explained_by_lag(self, left: Gray, right: Gray) -> bool:
        """One stream running a frame late also parts the rows, but then the frames before line up."""
        if self._previous is None:
            return False
        crossed = ((self._previous[0], right), (left, self._previous[1]))
        alignments = (_alignment(self._rectifier, *pair) for pair in crossed)
        return any(each and each.good and each.row_error_px < 0.7 for each in alignments)


def _alignment(rectifier: Rectifier, left: Gray, right: Gray) -> Alignment | None:
    return measure_alignment(rectifier.apply(0, left), rectifier.apply(1, right))
