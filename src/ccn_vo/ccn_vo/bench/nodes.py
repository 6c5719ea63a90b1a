"""The nodes over DDS: what is lost, how late the pose comes, and what they cost over a long drive."""

import importlib.util
import time
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from ccn_vo.bench import BenchContext, Table
from ccn_vo.bench.clips import preloaded, stamps_ns, track
from ccn_vo.graph import ODOMETRY, PIPELINE
from ccn_vo.recordings import open_recording
from ccn_vo.recordings.recording import Recording
from ccn_vo.render import DriveSpec, pinhole, render_drive

if TYPE_CHECKING:
    from ccn_vo.ros.trial import Trial

_SOAK_FRAMES = 50_000
_SETTLE_S = 0.5
_IDLE_S = 10.0
_ROUNDS = 7


def run(context: BenchContext) -> list[Table]:
    if not importlib.util.find_spec("rclpy"):
        return [Table("Nodes", ["Result"], [["not measured: this suite needs ROS 2, which `make setup` installs"]])]
    clip = open_recording(context.sequence("03" if context.quick else "00"))
    held = preloaded(clip)
    playing, costs, most_hz = _playing(clip)
    rounds = 1 if context.quick else _ROUNDS
    soak = _soak(1000 if context.quick else _SOAK_FRAMES)
    return [
        playing,
        _at_30_hz(clip, held, rounds),
        costs,
        _overload(held, most_hz),
        _first_pose(clip, 2 * rounds),
        soak,
    ]


def _playing(clip: Recording) -> tuple[Table, Table, float]:
    """Two tables, and the frames a second that the nodes take at rate 0."""
    from ccn_vo.ros.trial import trial

    rows: list[list[Any]] = []
    costs: list[list[object]] = []
    for rate in (0.0, 1.0):
        with trial(clip, rate) as played:
            played.work()
            time.sleep(_SETTLE_S)
            sent_s, latencies_ms = list(played.sent_s.values()), played.latencies_ms()
            rows.append(
                [
                    f"{rate:.3g}",
                    (len(sent_s) - 1) / (sent_s[-1] - sent_s[0]),
                    played.lost("odom"),
                    played.lost("speed/twist"),
                    *np.percentile(latencies_ms, [50, 99]).tolist(),
                    1e3 * float(np.median(played.compute_s)),
                ]
            )
            costs = costs or _costs(played)
    columns = ["rate:=", "Frames/s", "Lost: odom", "Lost: twist", "Image to odom, ms", "99th percentile", "Step, ms"]
    return (
        Table(f"Three nodes and the player on {clip.name}, {clip.frame_count} frames", columns, rows),
        Table("Each node after that drive", ["Node", "Peak memory, MB", "Idle, % of a core"], costs),
        rows[0][1],
    )


def _at_30_hz(clip: Recording, held: Recording, rounds: int) -> Table:
    """The core by itself and the nodes take turns, so that a change in the machine's pace meets both."""
    from ccn_vo.ros.trial import trial

    rate, rows = 30e-9 * float(np.median(np.diff(stamps_ns(held)))), []
    for _ in range(rounds):
        alone_ms = track(held)[1].wall_ms
        with trial(clip, rate) as played:
            played.work()
            time.sleep(_SETTLE_S)
            latencies_ms = np.percentile(played.latencies_ms(), [50, 99]).tolist()
            rows.append([played.lost("odom"), played.lost("speed/twist"), *latencies_ms, alone_ms, 1.5 * alone_ms + 3])
    columns = ["Round", "Lost: odom", "Lost: twist", "Image to odom, ms", "99th percentile", "Core alone", "× 1.5 + 3"]
    named: list[list[object]] = [[index + 1, *row] for index, row in enumerate(rows)]
    return Table("The same at 30 Hz", columns, [*named, ["Median", *np.median(rows, axis=0).tolist()]])


def _costs(played: "Trial") -> list[list[object]]:
    before_s = [played.cpu_s(node) for node in PIPELINE]
    time.sleep(_IDLE_S)
    return [
        [node, played.memory_mb(node, "VmHWM"), 100 * (played.cpu_s(node) - cpu_s) / _IDLE_S]
        for node, cpu_s in zip(PIPELINE, before_s, strict=True)
    ]


def _overload(held: Recording, most_hz: float) -> Table:
    from ccn_vo.ros.trial import trial

    frames, rows = list(held.frames()), []
    to_and_fro = [replace(frame, stamp_ns=(k + 1) * 10**8) for k, frame in enumerate(3 * (frames + frames[-2:0:-1]))]
    for times in (3, 6):
        with trial(replace(held, frames=lambda: iter(to_and_fro)), times * most_hz / 10) as played:
            played.work()
            time.sleep(_SETTLE_S)
            sent, latencies_ms = len(played.sent_s), played.latencies_ms()
            thirds_ms = [float(np.median(third)) for third in np.array_split(latencies_ms, 3)]
            rows.append([times, sent, len(latencies_ms), played.states["tracking"], *thirds_ms])
    columns = ["Times", "Frames sent", "Taken", "Tracked", "Image to odom, first third, ms", "Second", "Last"]
    return Table("Frames at a multiple of the rate that the nodes can take", columns, rows)


def _first_pose(clip: Recording, starts: int) -> Table:
    from ccn_vo.ros.trial import trial

    def first_pose_s() -> float:
        with trial(replace(clip, frames=lambda: islice(clip.frames(), 60)), 1.0, ODOMETRY, wait=False) as played:
            started_s = time.perf_counter()
            played.work()
            return min(played.received_s["odom"].values()) - started_s

    times_s = np.percentile([first_pose_s() for _ in range(starts)], [0, 50, 100]).tolist()
    columns = ["Starts", "First pose, soonest, s", "Median", "Latest"]
    return Table("Starting the odometry node while the cameras run", columns, [[starts, *times_s]])


def _soak(frames: int) -> Table:
    from ccn_vo.ros.trial import trial

    with trial(render_drive(DriveSpec(duration_s=frames / 10, camera=pinhole(620, 188, 360.0))), 0.0) as played:
        played.watch_as_rviz()
        played.work()
        time.sleep(_SETTLE_S)
        memory_mb = [np.array_split(played.memory_samples_mb[node], 10) for node in PIPELINE]
        rows = [
            [(part + 1) * frames // 10, float(np.median(latencies_ms)), *(float(each[part][-1]) for each in memory_mb)]
            for part, latencies_ms in enumerate(np.array_split(played.latencies_ms(), 10))
        ]
        note = f"{played.lost('odom')} frames lost. The longest path held {played.most_path_poses} poses."
    columns = ["Frames", "Image to odom, ms", *(f"{node}, MB" for node in PIPELINE)]
    return Table("Soak: a rendered town at 620×188 and rate 0, with rviz's topics subscribed to", columns, rows, note)
