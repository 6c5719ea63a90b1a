"""The messages in a bag's files: ROS 1 or 2, split, compressed, damaged, with or without metadata."""

import shutil
import tempfile
import weakref
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import yaml
from rosbags import rosbag1
from rosbags.rosbag2.storage_mcap import McapReader
from rosbags.rosbag2.storage_sqlite3 import Sqlite3Reader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from ccn_vo.recordings.salvage import Record, scan, zstd
from ccn_vo.recordings.stream import note

_READERS: dict[str, Any] = {".mcap": McapReader, ".db3": Sqlite3Reader, ".bag": rosbag1.Reader}
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


@cache
def typestore(ros1: bool = False) -> Typestore:
    """The standard messages, which are the same in every distribution. Humble's bags hold no definitions."""
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_JAZZY)
    if ros1:
        store.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage"))
    return store


class BagFile:
    """Read through rosbags as far as that goes, and from there on by a scan.

    On a damaged file rosbags and its decompressors raise errors of many kinds, hence the broad handlers.
    """

    def __init__(self, path: Path, skipped: list[str]) -> None:
        name = path.name.lower().removesuffix(".active")
        self._report = lambda problem: note(skipped, f"part of {path.name}: {problem}")
        self._kind = Path(name.removesuffix(".zstd")).suffix
        self._path = self._decompressed(path) if name.endswith(".zstd") else path
        self._scan = partial(scan, self._path, self._kind, self._report)
        self._indexed = not Path(f"{path}-wal").exists()
        self.counts: Counter[tuple[str, str]] = Counter()
        """Messages by topic and type."""
        try:
            reader = self._open()
            for connection in reader.connections:
                self.counts[connection.topic, connection.msgtype] += connection.msgcount
            reader.close()
        except Exception:
            self._indexed = False
        if not self._indexed:
            self.counts = Counter(record[:2] for record in self._scan())

    def messages(self, topics: Collection[str]) -> Iterator[tuple[Record, Any]]:
        for record in self._records(topics):
            try:
                data = zstd.decompress(record.data) if record.data[:4] == _ZSTD_MAGIC else record.data
                store = typestore(ros1 := self._kind == ".bag")
                message = (store.deserialize_ros1 if ros1 else store.deserialize_cdr)(data, record.type)
            except Exception:
                self._report(f"the message on {record.topic} at {record.time_ns * 1e-9:.3f} s is corrupt")
            else:
                yield record, message

    def _records(self, topics: Collection[str]) -> Iterator[Record]:
        given: dict[str, int] = {}
        if self._indexed:
            reader = self._open()
            try:
                if wanted := [connection for connection in reader.connections if connection.topic in topics]:
                    for connection, time_ns, data in reader.messages(wanted):
                        yield Record(connection.topic, connection.msgtype, time_ns, data)
                        given[connection.topic] = time_ns
                return
            except Exception:
                pass  # The scan goes on from here, and reports what is wrong.
            finally:
                reader.close()
        for record in self._scan():
            if record.topic in topics and record.time_ns > given.get(record.topic, -1):
                yield record

    def _open(self) -> Any:
        reader = _READERS[self._kind](self._path)
        reader.open()
        return reader

    def _decompressed(self, path: Path) -> Path:
        folder = tempfile.mkdtemp(prefix="ccn-vo-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        plain = Path(folder, f"bag{self._kind}")
        with zstd.open(path) as source, plain.open("wb") as target:
            try:
                while block := source.read1(1 << 17):
                    target.write(block)
            except (EOFError, zstd.ZstdError):
                self._report("its compressed data is truncated or corrupt")
        return plain


class Bag:
    """The files of one recording, one after the other."""

    def __init__(self, paths: Sequence[Path], folder: Path) -> None:
        self.skipped = [f"{name}: the file is missing" for name in _missing_parts(folder)]
        self._files = [BagFile(path, self.skipped) for path in paths]
        self._counts: Counter[tuple[str, str]] = sum((file.counts for file in self._files), Counter())

    def topics(self, *types: str) -> dict[str, int]:
        """How many messages there are on each topic of these types, named without their package."""
        return {topic: count for (topic, kind), count in sorted(self._counts.items()) if _short_type(kind) in types}

    def messages(self, topics: Collection[str]) -> Iterator[tuple[Record, Any]]:
        for file in self._files:
            yield from file.messages(topics)


def _missing_parts(folder: Path) -> list[str]:
    """Of a split bag. Nothing else depends on the metadata, so it may be absent or damaged."""
    try:
        metadata = yaml.safe_load((folder / "metadata.yaml").read_text(encoding="utf-8-sig"))
        names = [Path(path).name for path in metadata["rosbag2_bagfile_information"]["relative_file_paths"]]
    except (OSError, ValueError, LookupError, TypeError, yaml.YAMLError):
        return []
    return [name for name in names if not (folder / name).exists()]


def _short_type(message_type: str) -> str:
    """`Image` for `sensor_msgs/msg/Image`; empty for a type that is not standard."""
    return message_type.rpartition("/")[2] if message_type in typestore().types else ""
