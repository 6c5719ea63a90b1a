"""What the formats that are folders of image files share."""

import re
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from ccn_vo.recordings.stream import Picture, Stream, interleaved
from ccn_vo_common.decoding import Compressed
from ccn_vo_common.errors import InputError

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".pgm", ".ppm", ".tif", ".tiff", ".webp")


def listing(folder: Path, suffixes: Collection[str] = ("",)) -> list[Path]:
    """The visible entries with one of these endings in any case, with numbers in their natural order."""
    entries = folder.iterdir() if folder.is_dir() else ()
    found = [path for path in entries if path.name.lower().endswith(tuple(suffixes)) and path.name[0] != "."]
    return sorted(found, key=lambda path: re.sub(r"[0-9]+", lambda number: number[0].zfill(24), path.name))


def child(folder: Path, name: str) -> Path:
    """`folder / name`, in whichever case it is spelt."""
    return next((path for path in listing(folder, [name.lower()]) if len(path.name) == len(name)), folder / name)


def numbered(folder: Path, suffixes: Collection[str] = IMAGE_SUFFIXES) -> dict[int, Path]:
    return {int(path.stem): path for path in listing(folder, suffixes) if path.stem.isdecimal()}


def stamped(files: dict[int, Path], by_line: dict[int, int], skipped: list[str]) -> list[tuple[int, Path]]:
    """File n has the n-th stamp, unless the stamps of missing files were cut out or left as blank lines."""
    stamps_ns = list(by_line.values())
    if len(files) == len(stamps_ns):
        return list(zip(stamps_ns, files.values(), strict=True))
    if max(files, default=0) >= len(stamps_ns) and files.keys() <= by_line.keys():
        return [(by_line[number], path) for number, path in files.items()]
    if unstamped := [path for number, path in files.items() if number >= len(stamps_ns)]:
        skipped.append(f"{unstamped[0]} and the {len(unstamped) - 1} files after it: the list of stamps ends before")
    return [(stamps_ns[number], path) for number, path in files.items() if number < len(stamps_ns)]


def stream_of(sides: Sequence[Sequence[tuple[int, Path]]], within_ms: float, skipped: list[str]) -> Stream:
    """The frames in each side's stamped files."""
    each_side = [
        [Picture(side, stamp_ns, f"{path.parent.name}/{path.name}", partial(_load, path)) for stamp_ns, path in files]
        for side, files in enumerate(sides)
    ]
    pictures = list(interleaved(each_side))
    return Stream(lambda: pictures, len(sides), within_ms, skipped)


def _load(path: Path) -> Compressed:
    try:
        return Compressed(path.suffix[1:].lower().replace("jpg", "jpeg"), path.read_bytes())
    except OSError as error:
        raise InputError(str(error.strerror)) from None
