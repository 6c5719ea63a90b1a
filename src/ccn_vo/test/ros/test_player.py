"""The whole graph, as the launch files and `make demo` start it."""

import json
import os
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

from ccn_vo.graph import PIPELINE, Arguments, graph
from ccn_vo.pipeline import run_pipeline
from ccn_vo.recordings import open_recording
from ccn_vo.recordings.bag_writer import write_bag
from ccn_vo.ros.collector import Collector
from ccn_vo.ros.trial import rviz_topics
from ccn_vo.trouble import blackout
from ccn_vo_common.ros.topics import qos


def start_graph(stage, **arguments):
    for spec in graph(Arguments(**arguments), observers=["probe"]):
        stage.processes.start(spec)


def test_at_rate_0_the_nodes_give_what_the_command_line_gives(stage, drive, tmp_path):
    frames = list(blackout(drive, range(14, 19)).frames())
    frames[9], frames[11] = replace(frames[9], left=None), replace(frames[11], right=None)
    del frames[22:34]
    write_bag(replace(drive, frames=lambda: iter(frames), camera_height_m=None), bag := tmp_path / "a bag")
    collector = Collector(stage.probe, drive.base_from_camera)
    start_graph(stage, source=str(bag), rate=0.0)
    expected = list(run_pipeline(open_recording(bag)))
    stage.wait(stage.processes.ended)
    assert stage.processes.ended() == {"player": 0}

    results = collector.results()
    assert [one.stamp_ns for one in results] == [frame.stamp_ns for frame in frames]
    assert [one.state for one in results] == [one.state for one in expected]
    assert {"tracking", "coasting"} <= {one.state for one in results}
    assert results[-1].speed_filtered == pytest.approx(8.0, abs=0.6), "from the height that stereo measured"
    for ours, theirs in zip(results, expected, strict=True):
        for name in (
            "map_from_camera",
            "odom_from_camera",
            "speed_odometry",
            "speed_filtered",
            "speed_filtered_stddev",
        ):
            assert getattr(ours, name) == pytest.approx(getattr(theirs, name), abs=1e-9), (name, ours.stamp_ns)

    stage.processes.stop()
    assert set(stage.processes.ended().values()) == {0}


def test_a_looping_player_feeds_every_topic_of_the_rviz_layout(stage, drive, tmp_path):
    write_bag(drive, bag := tmp_path / "bag")
    route, config = tmp_path / "route.safetensors", tmp_path / "config.yaml"
    subprocess.run(
        [sys.executable, "-m", "ccn_vo.cli", "teach", bag, "--out", route, "--scene", "0:gate", "--scene", "20:yard"],
        check=True,
    )
    config.write_text(json.dumps({"/**": {"ros__parameters": {"route": str(route)}}}), encoding="utf-8")
    topics = {f"car/{topic}": kind for topic, kind in rviz_topics().items()}
    for topic, kind in topics.items():
        stage.watch(kind, topic, qos(10, latched="ground_truth" in topic))
    for spec in graph(Arguments(source=str(bag), rate=0.0, loop=True, namespace="car", config=str(config))):
        stage.processes.start(spec)

    stage.wait(lambda: all(stage.got[topic] for topic in topics) and len(stage.got["car/pose"]) >= 80)
    assert stage.stamps("car/pose")[:80] == 2 * [frame.stamp_ns for frame in drive.frames()]
    assert {stage.got[f"car/{topic}"][0].header.frame_id for topic in ("path", "ground_truth/path", "landmarks")} == {
        "car/map"
    }
    assert {"gate", "yard"} <= {marker.text.partition(" ")[0] for marker in stage.got["car/scene/marker"]}
    assert stage.got["car/ground_truth/path"][0].poses[-1].pose.position.x == pytest.approx(31.2, abs=0.1)
    assert stage.got["car/speed/marker"][-1].header.frame_id == "car/base_link"
    stage.processes.stop()
    assert stage.processes.ended() == dict.fromkeys([*PIPELINE, "player"], 0)


def test_the_demo_prints_scores_and_a_report(stage, drive, tmp_path):
    write_bag(drive, bag := tmp_path / "bag")
    command = [sys.executable, "-m", "ccn_vo.ros.demo", f"source:={bag}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    (report,) = tmp_path.glob("out/*/report.html")
    summary = json.loads(report.with_name("summary.json").read_text(encoding="utf-8"))
    assert str(report.relative_to(tmp_path)) in done.stdout
    assert summary["states"]["tracking"] == 40
    assert summary["scores"]["drift_percent"] < 2.5
    assert len(stage.got["/tf"]) > 0, "in the domain that was set"


def test_ctrl_c_ends_the_demo_and_all_its_nodes(stage, tmp_path):
    command = [sys.executable, "-m", "ccn_vo.ros.demo"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, start_new_session=True) as demo:
        try:
            stage.wait(lambda: stage.got["/tf"])
        finally:
            os.killpg(demo.pid, signal.SIGINT)
        assert "Traceback" not in demo.communicate(timeout=120)[1]
    with pytest.raises(ProcessLookupError):
        os.killpg(demo.pid, 0)
    assert not list(tmp_path.glob("out/*/*"))
