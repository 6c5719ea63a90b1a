"""Numbers from the text files of datasets. An error names the file and the line."""

import math
import re
from collections.abc import Callable, Iterable
from datetime import datetime, timezone
from decimal import Decimal
from pathlib import Path
from typing import TypeVar

import numpy as np

from ccn_vo_common.arrays import Array
from ccn_vo_common.errors import InputError

Row = TypeVar("Row")


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text") from None


def parse_lines(path: Path, parse: Callable[[str], Row], expected: str) -> list[Row]:
    return list(parse_by_line(path, parse, expected).values())


def parse_by_line(path: Path, parse: Callable[[str], Row], expected: str) -> dict[int, Row]:
    """Each line that is neither blank nor a comment, by its place from 0."""
    rows = {}
    for place, line in enumerate(map(str.strip, read_text(path).splitlines())):
        if line and line[0] not in "#%":
            try:
                rows[place] = parse(line)
            except (ValueError, ArithmeticError):
                raise InputError(f"{path}, line {place + 1}: expected {expected}, not {line[:60]!r}") from None
    if not rows:
        raise InputError(f"{path} is empty: expected {expected} on each line")
    return rows


def numbers(text: str, count: int, *, more: bool = False) -> Array:
    """`count` finite numbers, after which there may be `more` that are ignored."""
    words = text.split()
    values = [float(word) for word in (words[:count] if more else words)]
    if len(values) != count or not all(math.isfinite(value) and abs(value) < 1e12 for value in values):
        raise ValueError(text)
    return np.array(values)


def seconds_as_ns(text: str) -> int:
    """Exactly: a float cannot hold Unix time to the nanosecond."""
    seconds = Decimal(text)
    if not 0 <= seconds < 2**31:
        raise ValueError(text)
    return round(seconds * 10**9)


def date_as_ns(text: str) -> int:
    """`2011-09-26 13:02:25.967790592`, taken as UTC so that results are the same in every time zone."""
    whole, _, fraction = text.partition(".")
    seconds = datetime.fromisoformat(whole).replace(tzinfo=timezone.utc).timestamp()
    return seconds_as_ns(f"{seconds:.0f}.{fraction or 0}")


class Entries:
    """Lines of `name: numbers` or `name = [numbers]`."""

    def __init__(self, path: Path, entries: Iterable[tuple[str, str]] | None = None) -> None:
        self._path = path
        lines = (line.partition(":")[::2] for line in read_text(path).splitlines())
        self._entries = {name.strip(): value for name, value in (lines if entries is None else entries)}

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def array(self, name: str, *shape: int) -> Array:
        try:
            return numbers(re.sub(r"[][;]", " ", self._entries[name]), math.prod(shape)).reshape(shape)
        except (KeyError, ValueError):
            raise InputError(f"{self._path}: the calibration needs {math.prod(shape)} numbers for {name}") from None
