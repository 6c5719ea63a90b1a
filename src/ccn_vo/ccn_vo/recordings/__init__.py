"""Recorded drives in every format, behind one call."""

from pathlib import Path
from typing import TYPE_CHECKING

from ccn_vo.recordings.settings import RecordingSettings

if TYPE_CHECKING:
    from ccn_vo.recordings.recording import Recording

__all__ = ["RecordingSettings", "open_recording"]


def open_recording(source: str | Path, settings: RecordingSettings | None = None) -> "Recording":
    """Open `demo`, a KITTI or Málaga folder, a bag, a video or a folder of images. The format is worked out."""
    from ccn_vo.recordings.formats import open_path

    if source == "demo":
        from ccn_vo.render import demo

        return demo()
    return open_path(Path(source).expanduser(), settings or RecordingSettings())
