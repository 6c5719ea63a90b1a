"""From stamped pictures to frames: paired, in order, and decoded only when asked for."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from types import SimpleNamespace
from typing import Any, NamedTuple

from ccn_vo.recordings.recording import Recording
from ccn_vo_common.arrays import Gray
from ccn_vo_common.decoding import Decoder
from ccn_vo_common.errors import InputError
from ccn_vo_common.frames import Calibration, Frame
from ccn_vo_common.pairing import Pair, Pairer
from ccn_vo_common.stamps import StampGate, Verdict

_RECORDED_SKEW_FRAMES = 30
_GIVE_UP_AFTER = 20


class Picture(NamedTuple):
    side: int
    stamp_ns: int
    label: str
    load: Callable[[], Any]
    """Gives something that `Decoder` takes, or raises InputError."""


def mono8(image: Gray) -> SimpleNamespace:
    """An array with the fields of a `sensor_msgs/Image`."""
    (height, width), data = image.shape, image.ravel()
    return SimpleNamespace(height=height, width=width, encoding="mono8", is_bigendian=0, step=width, data=data)


def note(skipped: list[str], line: str) -> None:
    """Say a thing once, however often the recording is read."""
    if line not in skipped[-1000:]:
        skipped.append(line)


def interleaved(sides: Iterable[Iterable[Picture]]) -> Iterator[Picture]:
    """Merge the sides by time. One stamp that leaps ahead does not hold its side back."""

    def timed(pictures: Iterable[Picture]) -> Iterator[tuple[int, Picture]]:
        for picture, following in pairwise(chain(pictures, [None])):
            assert picture is not None
            yield min(picture.stamp_ns, (following or picture).stamp_ns), picture

    return (picture for _, picture in heapq.merge(*map(timed, sides), key=lambda entry: entry[0]))


@dataclass(frozen=True)
class Stream:
    """The `frames` of a recording that can also give its pictures as they are stored."""

    pictures: Callable[[], Iterable[Picture]]
    sides: int
    within_ms: float
    skipped: list[str] = field(default_factory=list)

    def __call__(self) -> Iterator[Frame]:
        decoder, failures, restart, any_read = Decoder(), [], False, False

        def decode(picture: Picture | None) -> Gray | None:
            try:
                return decoder.decode(picture.load()) if picture else None
            except InputError as error:
                failures.append(f"{picture and picture.label}: {error}")
                note(self.skipped, failures[-1])
                return None

        for pair, restarts in self.pairs():
            left, right, restart = decode(pair.left), decode(pair.right), restart or restarts
            if left is not None or right is not None:
                yield Frame(pair.stamp_ns, left, right, restart)
                restart, any_read = False, True
            elif not any_read and len(failures) >= _GIVE_UP_AFTER:
                break
        if not any_read:
            reasons = failures or self.skipped or ["there are none"]
            raise InputError(f"no image could be read: {reasons[0]}")

    def image_size(self) -> tuple[int, int]:
        frame = next(self())
        height, width = next(image.shape for image in (frame.left, frame.right) if image is not None)
        return width, height

    def recording(self, name: str, cameras: Sequence[Calibration], frame_count: int | None = None) -> Recording:
        frame_count = sum(1 for _ in self.pairs()) if frame_count is None else frame_count
        return Recording(name, self, frame_count, cameras[0], cameras[1] if cameras[1:] else None, skipped=self.skipped)

    def pairs(self) -> Iterator[tuple[Pair[Picture], bool]]:
        """Each pair with a sound stamp, and whether the clock went back before it."""
        gate = StampGate()
        for pair, following in pairwise(chain(self._paired(), [None])):
            assert pair is not None
            verdict = gate.admit(pair.stamp_ns, following.stamp_ns if following else None)
            if verdict is not Verdict.DROP:
                yield pair, verdict is Verdict.RESTART
            elif picture := pair.left or pair.right:
                note(self.skipped, f"{picture.label}: its stamp is repeated or out of order")

    def _paired(self) -> Iterator[Pair[Picture]]:
        pairer: Pairer[Picture] = Pairer(self.within_ms * 1e6, _RECORDED_SKEW_FRAMES * (self.sides - 1))
        for picture in self.pictures():
            yield from pairer.push(picture.side, picture.stamp_ns, picture)
            if pairer.problem:
                break
        rest = pairer.flush()
        if pairer.problem:
            raise InputError(pairer.problem)
        yield from rest
