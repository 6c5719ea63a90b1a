"""What to take from a recording, where it cannot be worked out."""

from dataclasses import dataclass

from ccn_vo_common.input_settings import IntakeSettings
from ccn_vo_common.settings import setting


@dataclass(frozen=True)
class RecordingSettings(IntakeSettings):
    left_image: str = setting("", "Topic, folder or video of the left or only camera; found by itself if empty.")
    right_image: str = setting("", "The same for the right camera; 'none' for one camera alone.")
    camera_info: str = setting("", "camera_info YAML of the left or only camera, or its topic in a bag.")
    right_camera_info: str = setting("", "The same for the right camera.")
    fps: float = setting(
        0.0, "Frame rate of a video or of images without stamps; 0 takes the recording's.", unit="Hz", bounds=(0, 1000)
    )
    truth: str = setting("", "Topic of true poses, odometry or speed in a bag, or a namespace of such topics.")
