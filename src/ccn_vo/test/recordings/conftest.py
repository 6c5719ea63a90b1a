"""A short drive, and bags of it as drivers would record them. Nothing here uses the project's own bag writer."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from scipy.spatial.transform import Rotation

from ccn_vo.recordings import RecordingSettings, open_recording
from ccn_vo.recordings.storage import typestore
from ccn_vo.render import DriveSpec, pinhole, render_drive

START_NS = 1_700_000_000 * 10**9
PERIOD_NS = 10**8


@pytest.fixture(scope="session")
def drive():
    """Eight stereo frames at 10 Hz, held in memory."""
    recording = render_drive(DriveSpec(seed=3, duration_s=0.8, speed_mps=8.0, camera=pinhole(620, 188, 360.0)))
    frames = list(recording.frames())[:8]
    return replace(recording, frames=lambda: iter(frames), frame_count=len(frames))


@pytest.fixture(scope="session")
def frames(drive):
    return list(drive.frames())


class Robot:
    """Holds what a stereo driver publishes, for a test to change before it is recorded.

    `images[side]` lists [stamp, array or the fields of a message], and `infos[side]` holds a CameraInfo's fields.
    """

    def __init__(self, drive, folder):
        self.folder, self.ros1, self.extra = folder, False, []
        self.stamps = [START_NS + index * PERIOD_NS for index in range(drive.frame_count)]
        views = zip(*((frame.left, frame.right) for frame in drive.frames()), strict=True)
        self.images = [[list(entry) for entry in zip(self.stamps, side, strict=True)] for side in views]
        self.topics = ["/stereo/left/image_raw", "/stereo/right/image_raw"]
        self.frame_ids = ["left_optical", "right_optical"]
        self.infos = [
            {"width": c.width, "height": c.height, "k": c.k.copy(), "d": [], "r": np.eye(3), "p": c.p.copy()}
            for c in (drive.left, drive.right)
        ]

    def new(self, name, /, **fields):
        package = next(kind for kind in typestore(self.ros1).types if kind.endswith(f"/{name}"))
        return typestore(self.ros1).types[package](**fields)

    def header(self, stamp_ns, frame_id=""):
        stamp = self.new("Time", sec=stamp_ns // 10**9, nanosec=stamp_ns % 10**9)
        return self.new("Header", stamp=stamp, frame_id=frame_id, **({"seq": 0} if self.ros1 else {}))

    def xyz(self, name, values):
        return self.new(name, **dict(zip("xyzw", map(float, values), strict=False)))

    def quaternion(self, pose):
        return self.xyz("Quaternion", Rotation.from_matrix(pose[:3, :3]).as_quat())

    def tf(self, parent, child, pose, topic="/tf_static"):
        transform = self.new("Transform", translation=self.xyz("Vector3", pose[:3, 3]), rotation=self.quaternion(pose))
        edge = self.new("TransformStamped", header=self.header(0, parent), child_frame_id=child, transform=transform)
        self.extra.append((START_NS, topic, self.new("TFMessage", transforms=[edge])))

    def change_images(self, change, sides=(0, 1)):
        for side in sides:
            for entry in self.images[side]:
                entry[1] = change(entry[1])

    def left_only(self):
        self.images, self.infos = self.images[:1], self.infos[:1]

    def record(self, name="bag", storage="MCAP", compression=None):
        path, store = self.folder / name, typestore(self.ros1)
        if self.ros1:
            writer = rosbag1.Writer(path)
            if compression:
                writer.set_compression(writer.CompressionFormat[compression])
        else:
            writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
            writer.set_compression(rosbag2.CompressionMode[compression or "NONE"], rosbag2.CompressionFormat.ZSTD)
        serialize, connections = store.serialize_ros1 if self.ros1 else store.serialize_cdr, {}
        with writer:
            for time_ns, topic, message in sorted([*self.extra, *self._camera_messages()], key=lambda entry: entry[0]):
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=store)
                writer.write(connections[topic], time_ns, serialize(message, message.__msgtype__))
        return path

    def open(self, **settings):
        return open_recording(self.record(f"bag{len(list(self.folder.iterdir()))}"), RecordingSettings(**settings))

    def _camera_messages(self):
        for topic, frame_id, info in zip(self.topics, self.frame_ids, self.infos, strict=False):
            fields = {"distortion_model": "plumb_bob", "binning_x": 0, "binning_y": 0, **info}
            roi = dict(zip(("x_offset", "y_offset", "width", "height"), fields.pop("roi", [0] * 4), strict=True))
            fields |= {name.upper() if self.ros1 else name: np.ravel(fields.pop(name)) * 1.0 for name in "kdrp"}
            roi = self.new("RegionOfInterest", do_rectify=False, **roi)
            info = self.new("CameraInfo", header=self.header(START_NS, frame_id), roi=roi, **fields)
            yield START_NS, f"{topic.removesuffix('/compressed').rpartition('/')[0]}/camera_info", info
        for topic, frame_id, images in zip(self.topics, self.frame_ids, self.images, strict=False):
            for index, (stamp_ns, image) in enumerate(images):
                fields = image if isinstance(image, dict) else self.raw(image)
                kind = "CompressedImage" if "format" in fields else "Image"
                yield (
                    START_NS + index * PERIOD_NS,
                    topic,
                    self.new(kind, header=self.header(stamp_ns, frame_id), **fields),
                )

    @staticmethod
    def raw(array, encoding="mono8", **fields):
        data = np.frombuffer(array.tobytes(), np.uint8)
        layout = {"height": array.shape[0], "width": array.shape[1], "step": array[0].nbytes, "is_bigendian": 0}
        return {**layout, "encoding": encoding, "data": data, **fields}


@pytest.fixture
def robot(drive, tmp_path):
    return Robot(drive, tmp_path)


@pytest.fixture
def kitti_folder(drive, frames, tmp_path):
    """The drive in KITTI's odometry layout."""
    sequence = tmp_path / "dataset" / "sequences" / "07"
    for side in (0, 1):
        (sequence / f"image_{side}").mkdir(parents=True)
        for index, frame in enumerate(frames):
            cv2.imwrite(str(sequence / f"image_{side}" / f"{index:06d}.png"), (frame.left, frame.right)[side])
    lines = (f"P{side}: {' '.join(map(str, c.p.ravel()))}\n" for side, c in enumerate((drive.left, drive.right)))
    (sequence / "calib.txt").write_text("".join(lines))
    np.savetxt(sequence / "times.txt", np.arange(len(frames)) * 0.1, "%e")
    (tmp_path / "dataset" / "poses").mkdir()
    np.savetxt(tmp_path / "dataset/poses/07.txt", drive.truth.world_from_camera[: len(frames), :3].reshape(-1, 12))
    return sequence


@pytest.fixture(scope="session")
def same_images(frames):
    """Asserts that a recording, once rectified, shows the drive's frames."""

    def check(recording, within=0, expected=frames):
        got = list(recording.rectified().frames())
        assert len(got) == len(expected)
        for frame, true in zip(got, expected, strict=True):
            assert np.abs(frame.left.astype(int) - true.left).mean() <= within
            assert np.abs(frame.right.astype(int) - true.right).mean() <= within
            assert frame.left.flags.writeable

    return check
