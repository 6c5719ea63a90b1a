"""Videos and image folders with camera_info YAML files."""

import cv2
import numpy as np
import pytest
import yaml

from ccn_vo.recordings import RecordingSettings, open_recording
from ccn_vo_common.errors import InputError


def save_yaml(path, camera):
    matrices = {
        "camera_matrix": camera.k,
        "distortion_coefficients": camera.d[None],
        "rectification_matrix": camera.r,
        "projection_matrix": camera.p,
    }
    fields = {name: {"rows": len(m), "cols": len(m[0]), "data": m.ravel().tolist()} for name, m in matrices.items()}
    path.write_text(yaml.safe_dump({"image_width": camera.width, "image_height": camera.height, **fields}))


def save_video(path, images):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 25, images[0].shape[::-1])
    for image in images:
        writer.write(cv2.cvtColor(image, cv2.COLOR_GRAY2BGR))
    writer.release()


def save_images(folder, pattern, frames, first=0, step=1):
    for index, frame in enumerate(frames):
        for side in ("left", "right"):
            path = folder / pattern.format(side=side, number=first + index * step)
            path.parent.mkdir(exist_ok=True)
            cv2.imwrite(str(path), getattr(frame, side))


def stamps_ms(recording):
    return [round(frame.stamp_ns / 1e6) for frame in recording.frames()]


@pytest.fixture
def folder(tmp_path, drive):
    save_yaml(tmp_path / "left.yaml", drive.left)
    save_yaml(tmp_path / "right.yaml", drive.right)
    return tmp_path


def test_one_video_finds_its_yaml(tmp_path, drive, frames):
    save_video(tmp_path / "café drive.AVI", [frame.left for frame in frames])
    with pytest.raises(InputError, match="--camera-info"):
        open_recording(tmp_path / "café drive.AVI")
    save_yaml(tmp_path / "ost.yaml", drive.left)
    recording = open_recording(tmp_path / "café drive.AVI").rectified()
    assert (recording.camera, recording.right, recording.frame_count) == (drive.camera, None, 8)
    assert stamps_ms(recording) == list(range(0, 320, 40))
    assert stamps_ms(open_recording(tmp_path, RecordingSettings(fps=10.0))) == list(range(0, 800, 100))


def test_two_videos_make_a_pair(folder, frames, same_images):
    for side in ("left", "right"):
        save_video(folder / f"{side}.avi", [getattr(frame, side) for frame in frames])
    same_images(open_recording(folder), within=4)


def test_a_video_with_both_views(folder, frames, same_images):
    save_video(folder / "both.avi", [np.hstack([frame.left, frame.right]) for frame in frames])
    same_images(open_recording(folder / "both.avi", RecordingSettings(side_by_side=True)), within=4)


def test_a_truncated_video_gives_what_it_has(folder, frames):
    path = folder / "left.avi"
    save_video(path, [frame.left for frame in frames])
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    recording = open_recording(path)
    assert 4 <= len(stamps_ms(recording)) < 8 and "of its 8 frames" in recording.skipped[0]


@pytest.mark.parametrize("pattern", ["{side}/{number}.png", "{side}_{number}.PNG", "{number:04d}_{side}.bmp"])
def test_numbered_images_need_a_rate(folder, frames, same_images, pattern):
    save_images(folder, pattern, frames, first=7)
    with pytest.raises(InputError, match="--fps"):
        open_recording(folder)
    same_images(open_recording(folder, RecordingSettings(fps=20.0)))
    (folder / pattern.format(side="left", number=9)).unlink()
    assert stamps_ms(open_recording(folder, RecordingSettings(fps=20.0))) == list(range(0, 400, 50))
    np.savetxt(folder / "times.txt", np.arange(8) * 0.03)
    assert stamps_ms(open_recording(folder)) == list(range(0, 240, 30))


@pytest.mark.parametrize(("first", "step"), [(1_700_000_000.25, 0.125), (1_700_000_000_250_000_000, 125_000_000)])
def test_unix_times_in_the_names_are_the_stamps(folder, frames, first, step):
    save_images(folder, "{side}/{number}.png", frames[:2], first, step)
    assert stamps_ms(open_recording(folder)) == [1_700_000_000_250, 1_700_000_000_375]


@pytest.mark.parametrize(("text", "cause"), [("", "no fields"), ("image_width: 3", "lacks image_height"), ("a: [", "")])
def test_a_bad_yaml_is_named(folder, frames, text, cause):
    save_images(folder, "{side}/{number}.png", frames[:1])
    (folder / "right.yaml").write_text(text)
    with pytest.raises(InputError, match=f"right.yaml is not a camera_info calibration: .*{cause}"):
        open_recording(folder)
