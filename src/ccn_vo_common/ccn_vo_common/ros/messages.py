"""Between arrays and the messages that several nodes use."""

import numpy as np
from builtin_interfaces.msg import Time
from cv_bridge import CvBridge
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion
from nav_msgs.msg import Path
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from visualization_msgs.msg import Marker

from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.geometry import invert, quaternion_from_rotation

MAX_PATH_POSES = 500

_BRIDGE = CvBridge()


def header(stamp_ns: int, frame: str) -> Header:
    seconds, nanoseconds = divmod(int(stamp_ns), 10**9)
    return Header(stamp=Time(sec=seconds, nanosec=nanoseconds), frame_id=frame)


def pose(transform: Transform) -> Pose:
    x, y, z = transform[:3, 3].tolist()
    i, j, k, w = quaternion_from_rotation(transform[:3, :3]).tolist()
    return Pose(position=Point(x=x, y=y, z=z), orientation=Quaternion(x=i, y=j, z=k, w=w))


def path(head: Header, stamps_ns: Array, first_from_camera: Array, base_from_camera: Transform) -> Path:
    """The base frame's way, from the camera's. It is thinned evenly, and both ends stay."""
    kept = np.linspace(0, len(stamps_ns) - 1, min(len(stamps_ns), MAX_PATH_POSES)).round().astype(int)
    transforms = base_from_camera @ first_from_camera[kept] @ invert(base_from_camera)
    poses = [
        PoseStamped(header=header(stamp_ns, head.frame_id), pose=pose(transform))
        for stamp_ns, transform in zip(stamps_ns[kept], transforms, strict=True)
    ]
    return Path(header=head, poses=poses)


def image(head: Header, pixels: Array) -> Image:
    message = _BRIDGE.cv2_to_imgmsg(pixels, "mono8" if pixels.ndim == 2 else "bgr8")
    message.header = head
    return message


def label(head: Header, text: str, height_m: float) -> Marker:
    """Text that floats above the origin of the header's frame."""
    marker = Marker(header=head, type=Marker.TEXT_VIEW_FACING, text=text, frame_locked=True)
    marker.pose.position.z, marker.scale.z = height_m, 1.5
    marker.color.r = marker.color.g = marker.color.b = marker.color.a = 1.0
    return marker
