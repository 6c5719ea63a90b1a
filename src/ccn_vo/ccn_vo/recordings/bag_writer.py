"""Writes a recording as a ROS 2 bag that plays on Humble and later."""

import heapq
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Final

from rosbags.interfaces import Connection, Qos, QosDurability, QosHistory, QosLiveliness, QosReliability, QosTime
from rosbags.rosbag2 import CompressionMode, StoragePlugin, Writer
from rosbags.rosbag2.storage_sqlite3 import Sqlite3Writer

from ccn_vo.recordings.messages import Messages
from ccn_vo.recordings.recording import Recording
from ccn_vo.recordings.storage import typestore
from ccn_vo.recordings.stream import Stream
from ccn_vo_common.errors import InputError
from ccn_vo_common.files import atomic

_HUMBLE_METADATA: Final = 8
"""The last version that writes QoS as a string of numbers, which is all that Humble parses."""
_RESTART_PAUSE_NS = 10**8
_UNSET = QosTime(0, 0)
_LATCHED = Qos(
    QosHistory.KEEP_LAST,
    1,
    QosReliability.RELIABLE,
    QosDurability.TRANSIENT_LOCAL,
    _UNSET,
    _UNSET,
    QosLiveliness.AUTOMATIC,
    _UNSET,
    avoid_ros_namespace_conventions=False,
)


class _SqliteWriter(Sqlite3Writer):
    """Opens the file by path, where rosbags builds a URI that a # or ? breaks, and keeps no journal of a new file."""

    def __init__(self, path: Path, compression: CompressionMode) -> None:
        self.path = path / f"{path.name}.db3"
        self.conn = sqlite3.connect(self.path)
        # An image in pages of the usual 4 kB takes a hundred writes.
        self.conn.executescript(f"PRAGMA page_size = 65536; PRAGMA journal_mode = OFF; {self.SQLITE_SCHEMA}")
        self.cursor = self.conn.cursor()


class _Writer(Writer):
    STORAGE_PLUGINS = {**Writer.STORAGE_PLUGINS, StoragePlugin.SQLITE3: _SqliteWriter}  # noqa: RUF012


def write_bag(
    recording: Recording,
    path: Path,
    *,
    storage: str = "sqlite3",
    raw: bool = False,
    progress: Callable[[Iterable[Any]], Iterable[Any]] = iter,
) -> None:
    """Images are copied as they are stored, or with `raw` decoded to mono8. A bag at `path` is replaced at the end."""
    if path.exists() and not (path / "metadata.yaml").is_file():
        raise InputError(f"{path} exists and is not a bag, so it is not replaced")
    store, connections = typestore(), dict[str, Connection]()
    with atomic(path) as scratch:
        try:
            with _Writer(scratch, version=_HUMBLE_METADATA, storage_plugin=StoragePlugin[storage.upper()]) as bag:
                for topic, time_ns, message in _in_time_order(recording, raw, progress):
                    if topic not in connections:
                        qos = [_LATCHED] if topic == "tf_static" else []
                        connections[topic] = bag.add_connection(
                            f"/{topic}", message.__msgtype__, typestore=store, offered_qos_profiles=qos
                        )
                    bag.write(connections[topic], time_ns, store.serialize_cdr(message, message.__msgtype__))
        except sqlite3.OperationalError as error:
            raise InputError(f"cannot write {path}: {error}") from None
        if not any("/image" in topic for topic in connections):
            raise InputError(f"{recording.name} has no image that can be read")
        if path.exists():
            path.rename(scratch.with_name(f"{scratch.name}.old"))


def _in_time_order(
    recording: Recording, raw: bool, progress: Callable[[Iterable[Any]], Iterable[Any]]
) -> Iterator[tuple[str, int, Any]]:
    messages = Messages(recording, lambda name, /, **fields: typestore().types[name](**fields))
    start_ns = next(recording.frames()).stamp_ns
    frames: Iterable[Any] = ((frame, frame.restart) for frame in recording.frames())
    if isinstance(recording.frames, Stream) and not raw:
        frames = recording.frames.pairs()

    def images() -> Iterator[tuple[str, int, Any]]:
        offset_ns = time_ns = 0
        for frame, restart in progress(frames):
            if restart:  # The stamps go back, but the time of recording must not.
                offset_ns = time_ns + _RESTART_PAUSE_NS - frame.stamp_ns
            time_ns = frame.stamp_ns + offset_ns
            yield from ((topic, time_ns, message) for topic, message in messages.frame(frame))

    merged = heapq.merge(messages.truth(start_ns), images(), key=lambda entry: entry[1])
    first = next(merged)
    yield "tf_static", first[1], messages.static_tf()
    yield first
    yield from merged
