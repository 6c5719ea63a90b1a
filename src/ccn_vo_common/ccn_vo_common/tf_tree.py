"""What TF says of the rig: the camera's mount, its height and the baseline."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ccn_vo_common.arrays import Transform
from ccn_vo_common.geometry import BASE_FROM_OPTICAL, invert, rigid, rotation_from_quaternion
from ccn_vo_common.input_settings import IntakeSettings


@dataclass(frozen=True)
class Rig:
    """Each part is None where TF does not give it. Camera frames are optical."""

    base_from_camera: Transform | None = None
    camera_height_m: float | None = None
    left_from_right: Transform | None = None
    warning: str | None = None


def transform_from(translation: Any, rotation: Any) -> Transform | None:
    """A Vector3 or Point and a Quaternion as a matrix, or None if they are not a valid pose."""
    values = np.array([translation.x, translation.y, translation.z, rotation.x, rotation.y, rotation.z, rotation.w])
    if not (np.abs(values).max() < 1e12 and np.linalg.norm(values[3:]) > 0.5):
        return None
    return rigid(rotation_from_quaternion(values[3:]), values[:3])


class TfTree:
    """The latest transform from each frame to its parent. A leading slash in a name is ignored."""

    def __init__(self) -> None:
        self._edges: dict[str, tuple[str, Transform]] = {}

    def add(self, tf_message: Any) -> None:
        for edge in tf_message.transforms:
            if (parent_from_child := transform_from(edge.transform.translation, edge.transform.rotation)) is not None:
                self._edges[edge.child_frame_id.lstrip("/")] = (edge.header.frame_id.lstrip("/"), parent_from_child)

    def parent(self, frame: str) -> str | None:
        edge = self._edges.get(frame.lstrip("/"))
        return edge[0] if edge else None

    def lookup(self, target: str, source: str) -> Transform | None:
        """`target_from_source`, or None if the two are not connected."""
        above_target = self._ancestors(target)
        for frame, frame_from_source in self._ancestors(source).items():
            if frame in above_target:
                return invert(above_target[frame]) @ frame_from_source
        return None

    def rig(self, left_frame: str, right_frame: str, settings: IntakeSettings) -> Rig:
        mount, ground = self.lookup(settings.base_frame, left_frame), self.lookup(settings.ground_frame, left_frame)
        left_from_right = self.lookup(left_frame, right_frame) if right_frame else None
        height_m = float(ground[2, 3]) if ground is not None and ground[2, 3] > 0.01 else None
        # An optical z axis is the line of sight. One that points at the sky belongs to a body frame.
        if mount is None or mount[2, 2] < 0.7:
            return Rig(mount, height_m, left_from_right)
        if left_from_right is not None:
            left_from_right = invert(BASE_FROM_OPTICAL) @ left_from_right @ BASE_FROM_OPTICAL
        warning = (
            f"TF lacks the turn to optical axes (z forward, y down) between '{settings.base_frame}' and "
            f"'{left_frame}': it is added here"
        )
        return Rig(mount @ BASE_FROM_OPTICAL, height_m, left_from_right, warning)

    def _ancestors(self, frame: str) -> dict[str, Transform]:
        """`ancestor_from_frame` for the frame itself and everything above it, nearest first."""
        frame, chain, transform = frame.lstrip("/"), {}, np.eye(4)
        while frame not in chain:
            chain[frame] = transform
            if frame in self._edges:
                frame, parent_from_child = self._edges[frame]
                transform = parent_from_child @ transform
        return chain
