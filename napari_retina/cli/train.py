"""The command that starts a training job and follows it to its end."""

import shutil
import signal
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import Progress

from napari_retina.cli.batch import Device, Settings, parse_settings
from napari_retina.cli.console import console, report
from napari_retina.errors import RetinaError

if TYPE_CHECKING:
    from napari_retina.jobs.folder import JobFolder, Status

INTERRUPTED_STATUS = 130  # Shells give this exit status to a command that Ctrl+C has ended.


def train(
    out: Annotated[Path, typer.Option(help="The model file to write.", dir_okay=False)],
    images: Annotated[Path | None, typer.Option(help="Folder of photographs.")] = None,
    labels: Annotated[Path | None, typer.Option(help="Folder of their label files.")] = None,
    start: Annotated[
        str, typer.Option("--from", help="The model to start from: a name or a file.")
    ] = "compact",
    scratch: Annotated[
        bool, typer.Option("--scratch", help="Take that model's design but not its weights.")
    ] = False,
    minutes: Annotated[
        float | None, typer.Option(help="Time for training steps; 1 by default.")
    ] = None,
    device: Device = "auto",
    advanced: Settings = None,
    recipe: Annotated[
        Path | None, typer.Option(help="A recipe file, in place of --images and --labels.")
    ] = None,
    data: Annotated[Path, typer.Option(help="Folder that the recipe's paths start from.")] = Path(),
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace OUT.")] = False,
) -> None:
    """Train a model. Ctrl+C keeps the best so far, and the same command resumes."""
    from napari_retina.io.atomic import retry_if_locked, write_atomically
    from napari_retina.jobs import process
    from napari_retina.jobs.fine_tuning import DEFAULT_MINUTES, fine_tuning_recipe
    from napari_retina.jobs.folder import JobFolder
    from napari_retina.jobs.recipe import read_recipe
    from napari_retina.jobs.snapshot import from_folders, resumed_snapshot, take_snapshot

    job = JobFolder(out.with_name(out.name + ".job").resolve())
    if out.exists() and not overwrite and not job.checkpoint.exists():
        raise RetinaError(f"{out} exists; --overwrite replaces it")
    if minutes is not None and not minutes > 0:
        raise RetinaError("--minutes must be above 0")
    has_other_settings = images or labels or minutes or scratch or advanced or start != "compact"
    if recipe and not has_other_settings:
        settings = read_recipe(recipe, data).model_copy(update={"device": device})
    elif images and labels and not recipe:
        source = from_folders(images, labels)
        for path in source.unpaired:
            report(f"Not paired, so left out: {path}")
        if job.checkpoint.exists() or process.is_running(job):
            snapshot = resumed_snapshot(job, source)
        else:
            snapshot, faults = take_snapshot(job, source, models=[] if scratch else [start])
            if faults:
                shutil.rmtree(job.path)
                raise RetinaError("\n".join(["mend or remove these files:", *faults]))
        settings = fine_tuning_recipe(
            snapshot, start, minutes or DEFAULT_MINUTES, scratch, device, parse_settings(advanced)
        )
    else:
        raise RetinaError("give either --images and --labels, or a --recipe that sets everything")

    process.start(job, settings)
    status = _follow(job)
    if job.best_model.exists():
        write_atomically(out, job.best_model.read_bytes())
        report(f"Wrote {out}")
    if status.state == "failed":
        raise RetinaError(f"{status.message} (the log is {job.log})")
    comparison = job.read_comparison()
    if comparison:
        report(comparison.summary())
    if status.state == "stopped":
        report("Stopped early; the same command resumes.")
        raise typer.Exit(INTERRUPTED_STATUS)
    retry_if_locked(shutil.rmtree)(job.path)  # The process may still have its log open.


def _follow(job: "JobFolder") -> "Status":
    """Show the job's progress and log until its process ends."""
    from napari_retina.jobs import process

    previous_handler = signal.signal(signal.SIGINT, lambda *_: process.request_stop(job))
    with Progress(console=console) as bar, job.log.open(encoding="utf-8", errors="replace") as log:
        task = bar.add_task("Preparing", total=1)
        running = True
        said = {""}
        while running:
            time.sleep(0.2)
            running = process.is_running(job)
            status = process.current_status(job)
            for line in log.readlines():
                if " epoch " in line:
                    report(line.rstrip())
            notes = [f"Warning: {warning}" for warning in status.warnings]
            if status.state == "training":
                notes.append(status.message)
            for note in notes:
                if note not in said:
                    report(note)
                    said.add(note)
            if status.state == "preparing":
                bar.update(task, completed=status.progress)
            elif status.loss is not None:
                text = f"Step {status.step}, loss {status.loss:.3f}"
                bar.update(task, completed=status.progress, description=text)
    signal.signal(signal.SIGINT, previous_handler)
    return status
