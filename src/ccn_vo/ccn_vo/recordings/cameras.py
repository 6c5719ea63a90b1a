"""Chooses the left and right camera among a recording's topics, folders or videos."""

import re
from collections.abc import Collection

from ccn_vo.recordings.settings import RecordingSettings
from ccn_vo_common.errors import InputError

_SIDES = (
    ("left", "right"),
    ("Left", "Right"),
    ("LEFT", "RIGHT"),
    ("infra1", "infra2"),
    ("fisheye1", "fisheye2"),
    ("cam0", "cam1"),
    ("image_0", "image_1"),
    ("image_2", "image_3"),
    ("image_00", "image_01"),
    ("image_02", "image_03"),
)


def partner(left: str, names: Collection[str]) -> str | None:
    """The name that is to the right camera what `left` is to the left."""
    for left_word, right_word in _SIDES:
        # In /front_left/left/image only the last "left" is the side.
        for right in (right_word.join(left.rsplit(left_word, 1)), left.replace(left_word, right_word)):
            if right != left and right in names:
                return right
    return None


def choose_cameras(names: Collection[str], settings: RecordingSettings, usual: Collection[str] = ()) -> list[str]:
    """One name or two. Without a setting, the choice is among the `usual` names, and a pair goes before the rest."""
    if settings.left_image:
        left = named(settings.left_image, names, "--left-image")
    else:
        usual = usual or names
        candidates = [name for name in usual if partner(name, names)] or list(usual)
        if gray := [name for name in candidates if re.search(r"_gr[ae]y_|image_0?0$", name)]:
            candidates = gray  # KITTI's colour cameras look at the same scene.
        if len(candidates) != 1:
            raise InputError(
                f"the camera could be any of {', '.join(candidates)}: "
                "name it with --left-image, and its partner with --right-image"
            )
        left = candidates[0]
    if settings.right_image == "none" or settings.side_by_side:
        return [left]
    right = named(settings.right_image, names, "--right-image") if settings.right_image else partner(left, names)
    if right == left:
        raise InputError(f"--left-image and --right-image both name {left}")
    return [left, right] if right else [left]


def named(wanted: str, names: Collection[str], option: str) -> str:
    for name in (wanted.strip("/"), f"{wanted.strip('/')}/compressed"):
        if found := [each for each in names if each.strip("/") == name]:
            return found[0]
    raise InputError(f"{option} {wanted} is not in the recording, which has {', '.join(names)}")
