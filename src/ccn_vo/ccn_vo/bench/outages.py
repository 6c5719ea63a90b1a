"""How far trouble moves the end of a run of the whole pipeline, beside the yardstick."""

from dataclasses import dataclass

import numpy as np

from ccn_vo import trouble
from ccn_vo.bench import BenchContext, Table
from ccn_vo.bench.clips import SEQUENCES, largest_offset_mm, poses_of, preloaded, stereo_of
from ccn_vo.pipeline import run_pipeline
from ccn_vo.recordings.recording import Recording
from ccn_vo.scores import end_gap
from ccn_vo_common.arrays import Array

METHODS = ("ccn_vo", "Coasting alone", "Yardstick")
FRAMES_PER_S = 1 / 0.1036


@dataclass(frozen=True)
class _Clip:
    recording: Recording
    clean: list[Array]

    def gaps(self, context: BenchContext, troubled: Recording) -> list[float]:
        return [end_gap(*pair) for pair in zip(_poses(context, troubled), self.clean, strict=True)]


def run(context: BenchContext) -> list[Table]:
    paths = [*map(context.sequence, SEQUENCES), *map(context.raw_drive, ("0001", "0005"))]
    recordings = map(preloaded, paths[:1] if context.quick else paths)
    clips = [_Clip(recording, _poses(context, recording)) for recording in recordings]
    return [_fixed_cases(context, clips[0]), _random_blackouts(context, clips)]


def _poses(context: BenchContext, recording: Recording) -> list[Array]:
    """By each of `METHODS`. Coasting alone is the pose in `odom`, which no later match corrects."""
    results = list(run_pipeline(recording))
    return [
        poses_of(results),
        np.array([result.odom_from_camera for result in results]),
        context.yardstick.run(recording.frames(), stereo_of(recording))[0],
    ]


def _fixed_cases(context: BenchContext, clip: _Clip) -> Table:
    drive = clip.recording
    cases = {
        "Disrupted 1 in 3": trouble.disrupted(drive, 3),
        "Frames 40–59 black, straight": trouble.blackout(drive, range(40, 60)),
        "Frames 100–109 black, turning": trouble.blackout(drive, range(100, 110)),
        "Right camera black for 5 s, straight": trouble.blackout(drive, range(20, 69), left=False),
        "Right camera black for 5 s, turning": trouble.blackout(drive, range(80, 129), left=False),
    }
    rows: list[list[object]] = [[f"{name} (m)", *clip.gaps(context, troubled)] for name, troubled in cases.items()]
    rows.append(
        ["Crossing, largest offset (mm)", *map(largest_offset_mm, _poses(context, trouble.crossing(drive, 50)))]
    )
    return Table("End gap on KITTI 00", ("Trouble", *METHODS), rows)


def _random_blackouts(context: BenchContext, clips: list[_Clip]) -> Table:
    random, gaps, names = np.random.default_rng(0), [], []
    lengths = np.array([clip.recording.frame_count for clip in clips])
    for index in random.choice(len(clips), 5 if context.quick else 50, p=lengths / lengths.sum()):
        clip, count = clips[index], round(random.uniform(0.5, 2.0) * FRAMES_PER_S)
        start = int(random.integers(2, lengths[index] - count - 1))
        gaps.append(clip.gaps(context, trouble.blackout(clip.recording, range(start, start + count))))
        names.append(f"{clip.recording.name}, frames {start}–{start + count - 1}")
    harm_m = [corrected - coasted for corrected, coasted, _ in gaps]
    return Table(
        f"End gap after each of {len(gaps)} seeded blackouts of 0.5–2 s",
        ("Metres", *METHODS),
        [["Median", *np.median(gaps, axis=0)], ["Largest", *np.max(gaps, axis=0)]],
        f"The worst that a correction added to coasting alone is {max(harm_m):+.2f} m, on {names[np.argmax(harm_m)]}.",
    )
