"""Seeded stereo drives through a made-up town, with exact truth."""

from ccn_vo.render.drive import Drive, demo, render_drive
from ccn_vo.render.spec import KITTI_CAMERA, DriveSpec, pinhole

__all__ = ["KITTI_CAMERA", "Drive", "DriveSpec", "demo", "pinhole", "render_drive"]
