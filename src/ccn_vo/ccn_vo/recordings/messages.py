"""A recording as ROS messages, for the player and for bags alike."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from ccn_vo.recordings.recording import Recording
from ccn_vo.recordings.stream import Picture, mono8, note
from ccn_vo_common.arrays import Transform
from ccn_vo_common.calibration import baseline_m, completed, without_lens
from ccn_vo_common.errors import InputError
from ccn_vo_common.frames import Calibration, Frame
from ccn_vo_common.geometry import BASE_FROM_OPTICAL, invert, quaternion_from_rotation, rigid
from ccn_vo_common.pairing import Pair

SIDES = ("left", "right")
_OPTICAL_FRAMES = ("left_camera_optical", "right_camera_optical")


class Messages:
    """`new(type_name, **fields)` makes one message, of rclpy or of rosbags. Topics are relative."""

    def __init__(self, recording: Recording, new: Callable[..., Any]) -> None:
        self._recording, self._new = recording, new
        self._base_frame = recording.intake_settings.base_frame
        self._mount = BASE_FROM_OPTICAL if recording.base_from_camera is None else recording.base_from_camera
        self._cameras = _true_to_the_images(recording)

    def static_tf(self) -> Any:
        """The cameras, and the road below the vehicle where the height is known."""
        recording = self._recording
        children = {_OPTICAL_FRAMES[0]: self._mount}
        if recording.left_from_right is not None and recording.right:
            children[_OPTICAL_FRAMES[1]] = self._mount @ recording.left_from_right
        elif recording.right:
            with suppress(InputError):
                offset = [baseline_m(completed(recording.left), completed(recording.right)), 0.0, 0.0]
                children[_OPTICAL_FRAMES[1]] = self._mount @ rigid(np.eye(3), offset)
        if recording.camera_height_m:
            road = rigid(np.eye(3), [0.0, 0.0, self._mount[2, 3] - recording.camera_height_m])
            children[recording.intake_settings.ground_frame] = road
        transforms = [
            self._geometry(
                "TransformStamped",
                header=self._header(0, self._base_frame),
                child_frame_id=child,
                transform=self._geometry(
                    "Transform", translation=self._xyz("Vector3", pose[:3, 3]), rotation=self._quaternion(pose)
                ),
            )
            for child, pose in children.items()
        ]
        return self._new("tf2_msgs/msg/TFMessage", transforms=transforms)

    def frame(self, frame: Frame | Pair[Picture]) -> list[tuple[str, Any]]:
        """Each side's camera_info and image. A `Frame` goes as mono8, and a `Pair` as it is stored."""
        messages = []
        for side, optical, camera, view in zip(
            SIDES, _OPTICAL_FRAMES, self._cameras, (frame.left, frame.right), strict=False
        ):
            header = self._header(frame.stamp_ns, optical)
            messages.append((f"{side}/camera_info", self._camera_info(header, camera)))
            if isinstance(view, Picture):
                try:
                    messages.append(self._stored(side, header, view.load()))
                except InputError as error:
                    note(self._recording.skipped, f"{view.label}: {error}")
            elif view is not None:
                messages.append(self._stored(side, header, mono8(view)))
        return messages

    def truth(self, start_ns: int = 0) -> Iterator[tuple[str, int, Any]]:
        """Poses are the vehicle's, in `map`, which is its frame at `start_ns`. Bare positions stay as given."""
        if (truth := self._recording.truth) is None or not len(truth.stamps_ns):
            return
        poses = truth.world_from_camera
        if poses is not None and truth.has_orientation:
            poses = poses @ invert(self._mount)
            poses = np.linalg.inv(poses[np.argmin(np.abs(truth.stamps_ns - start_ns))]) @ poses
        for index, stamp_ns in enumerate(truth.stamps_ns.tolist()):
            if poses is not None:
                point = self._xyz("Point", poses[index, :3, 3])
                if truth.has_orientation:
                    pose = self._geometry("Pose", position=point, orientation=self._quaternion(poses[index]))
                    message = self._geometry("PoseStamped", header=self._header(stamp_ns, "map"), pose=pose)
                else:
                    message = self._geometry("PointStamped", header=self._header(stamp_ns, "earth_local"), point=point)
                yield f"ground_truth/{'pose' if truth.has_orientation else 'position'}", stamp_ns, message
            if truth.speed_mps is not None:
                linear, angular = self._xyz("Vector3", [truth.speed_mps[index], 0, 0]), self._xyz("Vector3", [0, 0, 0])
                twist = self._geometry("Twist", linear=linear, angular=angular)
                header = self._header(stamp_ns, self._base_frame)
                yield "ground_truth/twist", stamp_ns, self._geometry("TwistStamped", header=header, twist=twist)

    def _stored(self, side: str, header: Any, picture: Any) -> tuple[str, Any]:
        data = np.frombuffer(picture.data, np.uint8)
        if hasattr(picture, "format"):
            image = self._new("sensor_msgs/msg/CompressedImage", header=header, format=picture.format, data=data)
            return f"{side}/image/compressed", image
        layout = {name: getattr(picture, name) for name in ("height", "width", "encoding", "is_bigendian", "step")}
        return f"{side}/image", self._new("sensor_msgs/msg/Image", header=header, data=data, **layout)

    def _camera_info(self, header: Any, camera: Calibration) -> Any:
        roi = dict(zip(("x_offset", "y_offset", "width", "height"), camera.roi, strict=True))
        return self._new(
            "sensor_msgs/msg/CameraInfo",
            header=header,
            height=camera.height,
            width=camera.width,
            distortion_model=camera.distortion_model,
            binning_x=camera.binning[0],
            binning_y=camera.binning[1],
            roi=self._new("sensor_msgs/msg/RegionOfInterest", do_rectify=False, **roi),
            **{name: np.ravel(getattr(camera, name)).astype(float) for name in "dkrp"},
        )

    def _header(self, stamp_ns: int, frame_id: str) -> Any:
        sec, nanosec = divmod(int(stamp_ns), 10**9)
        stamp = self._new("builtin_interfaces/msg/Time", sec=sec, nanosec=nanosec)
        return self._new("std_msgs/msg/Header", stamp=stamp, frame_id=frame_id)

    def _geometry(self, name: str, **fields: Any) -> Any:
        return self._new(f"geometry_msgs/msg/{name}", **fields)

    def _xyz(self, name: str, values: Any) -> Any:
        return self._geometry(name, **dict(zip("xyzw", map(float, values), strict=False)))

    def _quaternion(self, pose: Transform) -> Any:
        return self._xyz("Quaternion", quaternion_from_rotation(pose[:3, :3]))


def _true_to_the_images(recording: Recording) -> list[Calibration]:
    """Where the images are rectified already, drop the raw lens: the topic's name, which told so, is not kept."""
    cameras = [camera for camera in (recording.left, recording.right) if camera]
    with suppress(InputError):  # A bad calibration is passed on, for the nodes to name.
        if recording.left.d.any() and recording.settled_intake().already_rectified:
            return [without_lens(completed(camera)) for camera in cameras]
    return cameras
