"""Rendered drives with every rig, speed and kind of traffic that the network should know."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ccn_vo.render import Drive, DriveSpec, pinhole
from speed_cnn.training.examples import Clip
from speed_cnn.view import make_view

FRAMES = 30
JAM_SHARE = 0.2
FIRST_SEED = 10_000
"""Streets below this are kept for tests and benchmarks."""


def rendered_clip(random: Generator) -> Clip:
    spec = _any_drive(random)
    if random.random() < JAM_SHARE:
        spec = _in_a_jam(spec, random)
    drive = Drive(spec)
    views = [
        make_view(frame.stamp_ns * 1e-9, frame.left, spec.camera) for frame in drive.frames() if frame.left is not None
    ]
    speeds_mps = np.asarray(drive.truth.speed_mps)
    steps = (speeds_mps[1:] + speeds_mps[:-1]) / (2 * spec.rate_hz * spec.height_m)
    known_mount = spec.facing_back or random.random() < 0.3
    return Clip(views, np.r_[0.0, steps.cumsum()], drive.recording().base_from_camera if known_mount else None)


def _any_drive(random: Generator) -> DriveSpec:
    rate_hz = float(random.choice([10, 10, 10, 15, 20, 30]))
    duration_s = FRAMES / rate_hz
    speed_mps = random.choice([0, 3, 14, 40, -5], p=[0.07, 0.15, 0.42, 0.3, 0.06]) * random.uniform(0.2, 1.05)
    end_mps = max(speed_mps + random.uniform(-3, 2) * duration_s, 0.0) if speed_mps > 0 else speed_mps
    slow = max(abs(speed_mps), end_mps) < 13
    focal_px = random.uniform(245, 480) * random.choice([1, 2], p=[0.85, 0.15])
    half_width, half_height = random.uniform(0.34, 0.9), 0.24 + 0.26 * random.random() ** 2
    # At least four degrees of road stay in view.
    pitch_deg = max(random.uniform(-10, 10) * random.choice([0.2, 1.0, 1.2]), 4 - np.degrees(np.arctan(half_height)))
    return DriveSpec(
        seed=FIRST_SEED + int(random.integers(10**6)),
        route="town" if slow else "highway",
        duration_s=duration_s,
        start_m=random.uniform(20, 300),
        speed_mps=((0.0, speed_mps), (duration_s, end_mps)),
        lane_m=random.uniform(-0.5, 1.0),
        sway=random.uniform(0.5, 2.0),
        camera=pinhole(4 * round(focal_px * half_width / 2), 4 * round(focal_px * half_height / 2), focal_px),
        baseline_m=None,
        height_m=random.uniform(0.7, 2.3),
        pitch_deg=pitch_deg,
        facing_back=bool(random.random() < 0.08),
        rate_hz=rate_hz,
        traffic=float(random.choice([0.5, 2.0, 6.0])),
        lead_gap_m=random.uniform(2.5, 10) if random.random() < (0.5 if 0 <= speed_mps < 3 else 0.2) else None,
        truck_at_s=random.uniform(0, duration_s) if slow and random.random() < 0.25 else None,
        bonnet=bool(random.random() < 0.1),
        light=int(random.integers(100)),
        flicker=random.uniform(0.0, 0.03),
        noise=random.uniform(0.7, 3.0),
    )


def _in_a_jam(spec: DriveSpec, random: Generator) -> DriveSpec:
    """Little is in view but vehicles that creep as we do, so the turn and the horizon are known badly."""
    first_mps, last_mps = random.uniform(0, 4, 2) * (random.random(2) < (0.9, 0.5))
    left_mps, right_mps = random.uniform(0, 4, 2) * (random.random(2) < 0.7)
    return replace(
        spec,
        route="town",
        speed_mps=((0.0, first_mps), (spec.duration_s * random.uniform(0.6, 1.0), last_mps)),
        lane_m=3.0,
        jam_mps=(left_mps, right_mps),
        lead_gap_m=random.uniform(2.5, 8),
        truck_at_s=None,
    )
