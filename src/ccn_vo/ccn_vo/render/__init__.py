"""Seeded stereo drives through a made-up town, with exact truth."""

from ccn_vo.render.drive import Drive, demo, render_drive
from ccn_vo.render.spec import KITTI_CAMERA, DriveSpec, hard_kilometre, pinhole

__all__ = ["KITTI_CAMERA", "Drive", "DriveSpec", "demo", "hard_kilometre", "pinhole", "render_drive"]
