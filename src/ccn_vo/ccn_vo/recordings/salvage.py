"""Reads a bag file from front to back without its index, which a recording that was cut short lacks."""

import bz2
import io
import sqlite3
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from lz4.frame import LZ4FrameDecompressor
from rosbags.rosbag1.reader import Header, ReaderError, RecordType

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_MAX_CHUNK_BYTES = 1 << 28
_DECOMPRESSORS: dict[bytes, Any] = {
    b"zstd": zstd.ZstdDecompressor,
    b"lz4": LZ4FrameDecompressor,
    b"bz2": bz2.BZ2Decompressor,
}
_DAMAGE = (EOFError, OSError, LookupError, ValueError, RuntimeError, struct.error, zstd.ZstdError, ReaderError)
_SCHEMA, _CHANNEL, _MESSAGE, _CHUNK, _FOOTER = 3, 4, 5, 6, 2


class Record(NamedTuple):
    topic: str
    type: str
    time_ns: int
    data: bytes


def scan(path: Path, kind: str, report: Callable[[str], None]) -> Iterator[Record]:
    """Every whole message of a `.mcap`, `.db3` or `.bag` file. What is not is reported."""
    count = 0
    try:
        with path.open("rb") as file:
            if kind == ".db3":
                records = _sqlite(path)
            elif file.readline(16) == (b"\x89MCAP0\r\n" if kind == ".mcap" else b"#ROSBAG V2.0\n"):
                records = (_mcap if kind == ".mcap" else _ros1)(file, {}, report, nested=False)
            else:
                raise ValueError
            for count, record in enumerate(records, 1):  # noqa: B007
                yield record
    except (*_DAMAGE, sqlite3.Error):
        report(f"it is truncated or corrupt after {count} messages")


def _sqlite(path: Path) -> Iterator[Record]:
    # A recorder that was killed leaves its last messages in a write-ahead log, which `immutable` would ignore.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True, check_same_thread=False)) as database:
        database.execute("PRAGMA writable_schema = ON")  # Accepts a file that is shorter than its header says.
        topics = {row[0]: (str(row[1]), str(row[2])) for row in database.execute("SELECT id, name, type FROM topics")}
        query = "SELECT id, topic_id, CAST(timestamp AS INTEGER), CAST(data AS BLOB) FROM messages WHERE id > ? LIMIT 1"
        last = -1
        while row := database.execute(query, [last]).fetchone():  # A cursor reads ahead, and would lose a row.
            last = max(row[0], last + 1)
            yield Record(*topics[row[1]], row[2] or 0, row[3] or b"")


def _mcap(file: BinaryIO, names: dict[Any, Any], report: Callable[[str], None], nested: bool) -> Iterator[Record]:
    while head := file.read(9):
        operation, length = struct.unpack("<BQ", head)
        content = _up_to(file, length)
        body = io.BytesIO(content)
        if operation == _CHUNK and not nested:
            body.seek(28)
            compression = _sized(body)
            chunk = _up_to(body, *struct.unpack("<Q", body.read(8)))
            yield from _survivors(chunk, compression, _mcap, names, report if len(content) == length else None)
        if len(content) < length or operation == 0:
            raise EOFError
        if operation == _SCHEMA:
            schema = body.read(2)
            names["schema", schema] = _sized(body).decode()
        elif operation == _CHANNEL:
            channel, schema = body.read(2), body.read(2)
            names[channel] = _sized(body).decode(), names.get(("schema", schema), "")
        elif operation == _MESSAGE and content[:2] in names:
            (topic, message_type), (time_ns,) = names[content[:2]], struct.unpack_from("<Q", content, 6)
            yield Record(topic, message_type, time_ns, content[22:])
        elif operation == _FOOTER:
            return
    if not nested:
        raise EOFError


def _ros1(file: BinaryIO, names: dict[Any, Any], report: Callable[[str], None], nested: bool) -> Iterator[Record]:
    operation = None
    while file.read(1):
        file.seek(-1, io.SEEK_CUR)
        header = _ros1_header(_sized(file))
        operation, (length,) = header.get_uint8("op"), struct.unpack("<I", file.read(4))
        content = _up_to(file, length)
        if operation == RecordType.CHUNK and not nested:
            yield from _survivors(
                content, header["compression"], _ros1, names, report if len(content) == length else None
            )
        if len(content) < length:
            raise EOFError
        if operation == RecordType.CONNECTION:
            message_type = _ros1_header(content).get_string("type").replace("/", "/msg/")
            names[header["conn"]] = header.get_string("topic"), message_type
        elif operation == RecordType.MSGDATA and header["conn"] in names:
            topic, message_type = names[header["conn"]]
            yield Record(topic, message_type, header.get_time("time"), content)
    if not nested and operation != RecordType.CHUNK_INFO:
        raise EOFError


def _survivors(
    chunk: bytes, compression: bytes, parse: Any, names: dict[Any, Any], report: Callable[[str], None] | None
) -> Iterator[Record]:
    """The messages of one chunk up to any damage, which costs nothing outside that chunk."""
    try:
        if compression not in (b"", b"none"):
            chunk = _DECOMPRESSORS[compression]().decompress(chunk, _MAX_CHUNK_BYTES)
        yield from parse(io.BytesIO(chunk), names, report, nested=True)
    except _DAMAGE:
        if report:
            report("a block of its messages is corrupt")


def _ros1_header(fields: bytes) -> Header:
    return Header.read(io.BytesIO(struct.pack("<I", len(fields)) + fields))


def _sized(file: BinaryIO) -> bytes:
    return _up_to(file, *struct.unpack("<I", file.read(4)))


def _up_to(file: BinaryIO, length: int) -> bytes:
    """A corrupt length must not size a buffer."""
    position = file.tell()
    remaining = file.seek(0, io.SEEK_END) - position
    file.seek(position)
    return file.read(max(0, min(length, remaining, _MAX_CHUNK_BYTES)))
