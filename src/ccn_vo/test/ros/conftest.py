"""Nodes as processes, and cameras that publish to them over DDS. Nothing here depends on how fast the machine is."""

from collections import defaultdict
from dataclasses import replace

import cv2
import numpy as np
import pytest
from ccn_vo_msgs.msg import Histogram, OdometryStatus, Progress
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import (
    PoseWithCovarianceStamped,
    Transform,
    TransformStamped,
    TwistWithCovarianceStamped,
    Vector3,
)
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from tf2_msgs.msg import TFMessage

from ccn_vo.bench.clips import preloaded
from ccn_vo.graph import Arguments, graph
from ccn_vo.render import DriveSpec, pinhole, render_drive
from ccn_vo.ros.probe import Probe, ros_context
from ccn_vo.ros.processes import Processes
from ccn_vo_common.decoding import stamp_ns
from ccn_vo_common.ros import messages
from ccn_vo_common.ros.topics import advertise, qos

SIDES = ("left", "right")
OUTPUTS = {
    "odom": Odometry,
    "odom_status": OdometryStatus,
    "pose": PoseWithCovarianceStamped,
    "speed/histogram": Histogram,
    "speed/filtered_histogram": Histogram,
    "speed/twist": TwistWithCovarianceStamped,
}
RELIABLE, LATCHED = qos(10), qos(1, latched=True)


class Stage:
    def __init__(self, probe, processes, log_path):
        self.probe, self.processes, self.wait, self._log_path = probe, processes, probe.wait, log_path
        self.got, self.reports, self.specs = defaultdict(list), {}, {}
        self.watch(DiagnosticArray, "/diagnostics")
        self.watch(TFMessage, "/tf")
        self._clock = advertise(probe, Clock, "/clock")

    @property
    def log(self):
        return self._log_path.read_text(encoding="utf-8")

    def watch(self, kind, topic, profile=None):
        self.probe.watch(kind, topic, self.got[topic].append, profile)

    def start(self, *names, parameters=(), **arguments):
        """On simulated time by default: it stands still, so a slow test never looks like an outage."""
        arguments = Arguments(**{"use_sim_time": "true"} | arguments)
        prefix = f"{arguments.namespace}/".lstrip("/")
        if prefix + "odom" not in self.got:
            for topic, kind in OUTPUTS.items():
                self.watch(kind, prefix + topic)
            self.probe.watch(Progress, prefix + "progress", lambda one: self.reports.update({prefix + one.node: one}))
        for spec in graph(arguments, names):
            spec = replace(spec, name=prefix + spec.name, parameters=spec.parameters | dict(parameters))
            self.specs[spec.name] = spec
            self.processes.start(spec)

    def knows(self, node, *facts):
        """Wait until the node has these, and has found our subscriptions to its outputs."""

        def is_ready():
            assert self.processes[node].poll() is None, self.log
            report = self.reports.get(node)
            readers = [f"probe reads {topic}" for topic in OUTPUTS if report and topic in report.outputs]
            return report and {*facts, *readers} <= set(report.known)

        self.wait(is_ready)

    def has_read(self, node, topic, stamp):
        report = self.reports.get(node)
        return report and dict(zip(report.inputs, report.input_stamps, strict=True)).get(topic, stamp) == stamp

    def statuses(self):
        return [status for message in self.got["/diagnostics"] for status in message.status]

    def diagnosed(self, text):
        self.wait(lambda: any(text in status.message for status in self.statuses()))
        return next(status for status in self.statuses() if text in status.message)

    def at(self, topic, stamp):
        """Wait for the message with this stamp."""
        self.wait(lambda: stamp in self.stamps(topic))
        return next(message for message in reversed(self.got[topic]) if stamp_ns(message) == stamp)

    def stamps(self, topic):
        return [stamp_ns(message) for message in self.got[topic]]

    def edges(self):
        return {(edge.header.frame_id, edge.child_frame_id) for one in self.got["/tf"] for edge in one.transforms}

    def set_clock(self, stamp):
        self.wait(self._clock.get_subscription_count)
        self._clock.publish(Clock(clock=messages.header(stamp, "").stamp))

    def call(self, service, kind, **fields):
        client = self.probe.create_client(kind, service)
        self.wait(client.service_is_ready)
        answer = client.call_async(kind.Request(**fields))
        self.wait(answer.done)
        return answer.result()

    def tf(self, parent, child, transform, stamp=0):
        pose = messages.pose(transform)
        shift = Vector3(x=pose.position.x, y=pose.position.y, z=pose.position.z)
        edge = TransformStamped(header=messages.header(stamp, parent), child_frame_id=child)
        edge.transform = Transform(translation=shift, rotation=pose.orientation)
        return TFMessage(transforms=[edge])

    def cameras(self, recording, **options):
        return Cameras(self, recording, **options)


class Cameras:
    def __init__(self, stage, recording, image_qos=RELIABLE, info_qos=LATCHED, topic="{}/image", compressed=False):
        self._stage, self._recording, self._compressed = stage, recording, compressed
        self.frames, probe = list(recording.frames()), stage.probe
        kind, suffix = (CompressedImage, "/compressed") if compressed else (Image, "")
        self._images = {side: advertise(probe, kind, topic.format(side) + suffix, image_qos) for side in SIDES}
        info_topic = topic.rpartition("/")[0] + "/camera_info"
        self._infos = {side: advertise(probe, CameraInfo, info_topic.format(side), info_qos) for side in SIDES}

    def calibrate(self, baseline_scale=1.0, frame="{}_optical"):
        for side, publisher in self._infos.items():
            camera = getattr(self._recording, side)
            p = camera.p * [1, 1, 1, baseline_scale]
            head = messages.header(0, frame.format(side))
            publisher.publish(
                CameraInfo(header=head, width=camera.width, height=camera.height, k=camera.k.ravel(), p=p.ravel())
            )

    def connect(self, *nodes, sides=SIDES, facts=()):
        """Calibrate once, as soon as the nodes listen."""
        publishers = [each[side] for each in (self._images, self._infos) for side in sides]
        self._stage.wait(lambda: all(publisher.get_subscription_count() for publisher in publishers))
        self.calibrate()
        for node in nodes:
            self._stage.knows(node, "calibration", *facts)
        self.nodes = nodes
        return self

    def send(self, index, stamp=None, sides=SIDES, right_late_ns=0, wait=True):
        frame = self.frames[index]
        stamp = frame.stamp_ns if stamp is None else stamp
        stamps = {side: stamp + right_late_ns * (side == "right") for side in sides}
        for side in sides:
            head, pixels = messages.header(stamps[side], f"{side}_optical"), getattr(frame, side)
            if self._compressed:
                data = cv2.imencode(".png", pixels)[1].tobytes()
                self._images[side].publish(CompressedImage(header=head, format="png", data=data))
            else:
                self._images[side].publish(messages.image(head, pixels))
        if wait:
            read = self._stage.has_read
            self._stage.wait(
                lambda: all(read(node, f"{side}/image", stamps[side]) for node in self.nodes for side in sides)
            )
        return stamp

    def play(self, indices, **options):
        return [self.send(index, **options) for index in indices]


@pytest.fixture
def stage(tmp_path, monkeypatch):
    monkeypatch.delenv("ROS_DOMAIN_ID", raising=False)  # The user's own nodes may be running there.
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path))
    log_path = tmp_path / "nodes.log"
    with log_path.open("w") as log, ros_context(), Probe() as probe, Processes(log=log) as processes:
        stage = Stage(probe, processes, log_path)
        yield stage
    print(stage.log)
    assert "Traceback" not in stage.log


@pytest.fixture(scope="session")
def street():
    """The spec of 4 s straight ahead at 8 m/s, with frames 0.1 s apart."""
    return DriveSpec(route="straight", duration_s=4.0, speed_mps=8.0, traffic=0.0, camera=pinhole(416, 128, 240.0))


@pytest.fixture(scope="session")
def drive(street):
    return preloaded(render_drive(street))


@pytest.fixture(scope="session")
def position():
    return lambda message: np.array([getattr(message.pose.pose.position, axis) for axis in "xyz"])
