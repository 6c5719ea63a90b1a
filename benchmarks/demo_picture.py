"""Draws docs/demo.png from the demo drive."""

import io
from pathlib import Path

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from PIL import Image

from ccn_vo.bench.clips import poses_of, preloaded, track
from ccn_vo.pipeline import run_pipeline
from ccn_vo.render import demo

SHOWN, BLURRED, BLOCKED = 12, 22, 93
GREEN, BLUE, AMBER = "#14946b", "#1f6feb", "#e08a00"

drive = preloaded(demo())
frames, results = list(drive.frames()), list(run_pipeline(drive))
time_s = 1e-9 * (drive.truth.stamps_ns - drive.truth.stamps_ns[0])

figure = Figure(figsize=(10, 4.8), dpi=100, layout="constrained")
axes = figure.subplot_mosaic("AAAB;AAAC;DDDE", height_ratios=(1, 1, 1.7))
for key, index, label in (("A", SHOWN, "matches"), ("B", BLURRED, "blurred"), ("C", BLOCKED, "blocked")):
    axes[key].imshow(frames[index].left, cmap="gray", vmin=0, vmax=255)
    axes[key].set_title(f"{time_s[index]:.1f} s: {label}", loc="left", size=10)
    axes[key].set(autoscale_on=False)
    axes[key].axis("off")
tracks = track(drive)[0][SHOWN].tracks
axes["A"].add_collection(LineCollection(tracks.reshape(-1, 2, 2), colors="#3cf0a0", linewidths=0.8))
axes["A"].plot(*tracks[:, 2:].T, ".", color="#3cf0a0", markersize=2.5)

speed, stddev = np.array([(result.speed_filtered, result.speed_filtered_stddev) for result in results], float).T
axes["D"].fill_between(time_s, speed - 2 * stddev, speed + 2 * stddev, color=BLUE, alpha=0.2, linewidth=0)
axes["D"].plot(time_s, speed, color=BLUE, label="speed from one camera, ±2σ")
axes["D"].plot(time_s, drive.truth.speed_mps, "k--", linewidth=1, label="truth")
axes["D"].set(xlabel="time (s)", ylabel="m/s", xlim=(0, time_s[-1]))
axes["D"].legend(frameon=False, loc="lower left")

path = poses_of(results)[:, [0, 2], 3]
truth = np.linalg.solve(drive.truth.world_from_camera[0], drive.truth.world_from_camera)[:, [0, 2], 3]
coasting = np.array([result.state != "tracking" for result in results])
axes["E"].plot(*path.T, color=GREEN, linewidth=2.5, label="odometry")
axes["E"].plot(*np.where(coasting, path.T, np.nan), color=AMBER, linewidth=5, label="coasting")
axes["E"].plot(*truth.T, "k--", linewidth=1)
axes["E"].set(xlabel="m")
axes["E"].axis("equal")
axes["E"].legend(frameon=False, loc="lower right")
for key in "DE":
    axes[key].spines[["top", "right"]].set_visible(False)

drawn = io.BytesIO()
figure.savefig(drawn)
palette = Image.open(drawn).convert("RGB").quantize(256, kmeans=1)
palette.save(Path(__file__).parents[1] / "docs" / "demo.png", optimize=True)
