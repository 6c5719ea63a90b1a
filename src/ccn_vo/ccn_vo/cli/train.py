"""`ccn-vo train`"""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ccn_vo.cli.options import Assignments, ConfigFile, Overwrite, refuse_to_overwrite, with_recording_options
from ccn_vo_common.errors import InputError


@with_recording_options
def train(
    sources: Annotated[
        list[str] | None, typer.Argument(metavar="[RECORDING]...", help="Drives with true speeds, or stereo.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The weights to write.")] = Path("speed.safetensors"),
    hold_out: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Score this drive, and never train on it. May be repeated.")
    ] = None,
    from_scratch: Annotated[bool, typer.Option("--from-scratch", help="Start from random weights.")] = False,
    network: Annotated[str, typer.Option(metavar="road|paper", help="Ours, or the paper's as printed.")] = "road",
    camera_height: Annotated[float | None, typer.Option(metavar="METRES", help="Above the road.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="Fixes every random choice.")] = 0,
    steps: Annotated[int | None, typer.Option(min=1, help="Batches to learn from.")] = None,
    batch: Annotated[int | None, typer.Option(min=2, max=4096, help="Examples in each step.")] = None,
    learning_rate: Annotated[float | None, typer.Option(min=1e-7, max=0.02, help="At its peak.")] = None,
    pairs: Annotated[int | None, typer.Option(min=1, help="Examples made from each frame.")] = None,
    rendered: Annotated[int | None, typer.Option(min=0, max=10_000, help="Rendered drives to mix in.")] = None,
    examples: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the examples here for other runs.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from where the same command stopped.")] = False,
    config_file: ConfigFile = None,
    assignments: Assignments = None,
    overwrite: Overwrite = False,
) -> None:
    """Fine-tune the speed network on recordings, or train it from scratch."""
    from ccn_vo_common.threads import ThreadSettings, limit_threads

    limit_threads()  # Before NumPy and torch load.
    from ccn_vo.cli.terminal import console, print_table, progress
    from ccn_vo.configuration import load_config
    from ccn_vo.recordings import RecordingSettings, open_recording
    from ccn_vo.training.labels import label
    from ccn_vo.training.recipe import choose_recipe
    from ccn_vo.training.trainer import Trainer
    from ccn_vo.training.validation import speed_error
    from speed_cnn import SpeedSettings
    from speed_cnn.weights_file import save_weights, torch_device

    config = load_config(config_file, assignments)
    if camera_height is not None:
        config.set("camera_height", camera_height)
    settings, threads = config.get(SpeedSettings), config.get(ThreadSettings).threads
    limit_threads(threads)
    torch_device(settings.device)
    amounts = {"steps": steps, "batch": batch, "learning_rate": learning_rate, "pairs": pairs, "rendered": rendered}
    recipe = choose_recipe(network, from_scratch, seed=seed, **amounts)
    refuse_to_overwrite(overwrite, out)
    if out.is_dir():
        raise InputError(f"{out} is a folder: --out names the weights file")
    work = out.with_name(f"{out.name}.unfinished")
    if work.exists() and not (resume or overwrite):
        raise InputError(f"{work} holds an unfinished run: pass --resume, or --overwrite to start again")
    trainer = Trainer(recipe, settings, examples or work, threads, progress)
    seen_before = trainer.first_weights().drives

    recordings = [open_recording(source, config.get(RecordingSettings)) for source in sources or ()]
    names, held_out = {recording.name for recording in recordings}, set(hold_out or ())
    if not held_out <= names:
        raise InputError(f"--hold-out must name one of: {', '.join(sorted(names))}")
    if held_out == names and not (from_scratch and recipe.rendered):
        raise InputError("name a recording to learn from, and do not hold it out")
    drives = [label(recording, config) for recording in progress(recordings, len(recordings), "labels")]
    training = [drive for drive in drives if drive.recording.name not in held_out]
    checkpoint = work / trainer.checkpoint_name(training)
    if not resume:
        shutil.rmtree(work, ignore_errors=True)
    elif set(work.glob("checkpoint-*")) - {checkpoint}:
        raise InputError(f"{work} is from other recordings or options: repeat those, or leave out --resume")

    save_weights(out, *trainer.train(training, checkpoint))
    shutil.rmtree(work, ignore_errors=True)

    rows = []
    for drive in progress(drives, len(drives), "scores"):
        name = drive.recording.name
        use = "trained on" if name not in held_out else "seen before" if name in seen_before else "held out"
        errors = (speed_error(drive, chosen) for chosen in (settings, replace(settings, weights=str(out))))
        rows.append([name, drive.source, use, *("–" if error is None else f"{error:.2f}" for error in errors)])
    if rows:
        print_table(["Drive", "Labels", "Use", "Error before, m/s", "Error after, m/s"], rows)
    console.print(f"Wrote {out}. Use it with --set weights={out}", soft_wrap=True)
