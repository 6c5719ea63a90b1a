"""Nodes that die, readers that stall, and more frames than can be taken."""

import itertools
import signal

import pytest

from ccn_vo.graph import PIPELINE

PERIOD_NS = 10**8
OUTPUT_OF = {"speed_cnn": "speed/histogram", "ccn_filter": "speed/twist", "pcnn_vo": "odom"}


def test_the_rest_go_on_and_each_node_recovers_by_itself(stage, drive):
    stage.start(*PIPELINE, camera_height=2.2)
    cameras = stage.cameras(drive).connect("speed_cnn", "pcnn_vo")
    to_and_fro = zip(itertools.cycle([*range(39), *range(39, 0, -1)]), itertools.count(PERIOD_NS, PERIOD_NS))

    def feed_until_all_answer(nodes):
        counts = {OUTPUT_OF[node]: len(stage.got[OUTPUT_OF[node]]) for node in nodes}
        cameras.nodes = [node for node in nodes if node != "ccn_filter"]
        for _ in range(200):
            cameras.send(*next(to_and_fro))
            if all(len(stage.got[topic]) >= count + 3 for topic, count in counts.items()):
                return
        pytest.fail(f"not all of {nodes} answer")

    feed_until_all_answer(PIPELINE)
    for _ in range(15):
        cameras.send(*next(to_and_fro))
    stage.diagnosed("camera_height is 2.20 m, but stereo measures 1.6")

    for name, rest in (("speed_cnn", ["pcnn_vo"]), ("ccn_filter", ["speed_cnn", "pcnn_vo"]), ("pcnn_vo", PIPELINE[:2])):
        stage.processes[name].kill()
        stage.processes[name].wait()
        feed_until_all_answer(rest)
        del stage.reports[name]
        stage.processes.start(stage.specs[name])
        stage.knows(name, *["calibration"] * (name != "ccn_filter"))
        feed_until_all_answer(PIPELINE)

    # A stopped process is both a stalled reader of the others and, once it goes on, far overloaded.
    stage.processes["pcnn_vo"].send_signal(signal.SIGSTOP)
    try:
        taken, sent = len(stage.got["odom"]), len(stage.got["speed/histogram"])
        for _ in range(15):
            feed_until_all_answer(PIPELINE[:2])
    finally:
        stage.processes["pcnn_vo"].send_signal(signal.SIGCONT)
    feed_until_all_answer(PIPELINE)
    assert len(stage.got["odom"]) - taken < len(stage.got["speed/histogram"]) - sent - 10, "it skips what is old"
    last = cameras.send(*next(to_and_fro))
    stage.at("odom", last)
    assert stage.at("odom_status", last).state == "tracking"
