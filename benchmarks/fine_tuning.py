"""Fine-tune on the first five LES-AV images, and score on the other six and on RITE.

The job runs in this process for a fixed number of steps, so that a busy machine gives the same
model as an idle one.
"""

import json
import os
import shutil
import tempfile
import time
from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from matplotlib.figure import Figure

import napari_retina as retina
from benchmarks import grader
from benchmarks.clicks import CLICKS
from benchmarks.pixel_error import Reference
from benchmarks.timing import PeakMemory
from napari_retina.cli.batch import Settings, parse_settings
from napari_retina.io.pairing import pair_folders
from napari_retina.jobs.fine_tuning import fine_tuning_recipe
from napari_retina.jobs.folder import JobFolder
from napari_retina.jobs.snapshot import from_folders, take_snapshot
from napari_retina.training.loop import Run
from napari_retina.vessels.scores import mean_scores

TRAINING_IMAGES = 5
STEPS_IN_A_MINUTE = 600  # docs/benchmarks.md says how this follows from the CPU time of a step.
SCORES = ("av_dice", "av_accuracy", "av_cldice", "tree_length")

app = typer.Typer()


class Labels(StrEnum):
    NONE = "none"  # The model is scored as it is.
    REFERENCE = "reference"
    CLICKS = "clicks"


def scene_and_reference(image, labels, model):
    photograph = retina.load_photograph(image)
    prediction = retina.predict(photograph, model)
    scene = retina.Scene.of(photograph, prediction.labels, prediction)
    return scene, Reference(retina.read_labels(labels), scene.graph.diameter)


def clicked_labels(image, labels, model):
    """Make labels as users do, with a few clicks on the model's own."""
    scene, reference = scene_and_reference(image, labels, model)
    corrected = scene.labels
    for _, _, after in grader.correct(scene, reference, CLICKS, np.random.default_rng(0)):
        corrected = after
    return corrected


def fine_tune(pairs, labels, model, settings, folder):
    """Run the job that the panel and the train command would. Return it with its figures."""
    (folder / "images").mkdir()
    for image, reference in pairs:
        shutil.copyfile(image, folder / "images" / image.name)
        if labels == Labels.CLICKS:
            own = clicked_labels(image, reference, model)
        else:
            own = retina.read_labels(reference)
        retina.write_labels(folder / "labels" / f"{image.stem}.png", own)
    job = JobFolder(folder / "job")
    data, _ = take_snapshot(job, from_folders(folder / "images", folder / "labels"))
    job.write_recipe(fine_tuning_recipe(data, model, advanced=settings))

    with PeakMemory() as memory:
        started = time.process_time()
        run = Run(job)
        prepared = time.process_time()
        run.train()
    return job, {
        "cpu_seconds_preparing": prepared - started,
        "cpu_seconds_training": time.process_time() - prepared,
        "peak_megabytes": memory.megabytes,
        "verdict": job.read_comparison().summary(),
        "warnings": job.read_status().warnings,
    }


def figures_of(model, pairs):
    """Give the mean scores, and each image's pixel error after each click."""
    scores, errors = [], []
    for image, labels in pairs:
        scene, reference = scene_and_reference(image, labels, model)
        scores.append(retina.score(scene.labels, reference.labels))
        rng = np.random.default_rng(0)
        errors.append(grader.error_after_each_click(scene, reference, CLICKS, rng, Counter()))
    means = mean_scores(scores)
    return {name: means[name] for name in SCORES} | {"errors": np.array(errors).tolist()}


def av_dice(model, pairs):
    scores = [
        retina.score(retina.segment(image, model), retina.read_labels(labels), centrelines=False)
        for image, labels in pairs
    ]
    return mean_scores(scores)["av_dice"]


@app.command()
def run(
    data: Path,
    labels: Labels,
    model: str = "compact",
    advanced: Settings = None,
    keep: Annotated[Path | None, typer.Option(help="Keep the new model in this file.")] = None,
):
    """Print the figures of one model as JSON."""
    les, rite = (
        pair_folders(data / name / "test/images", data / name / "test/av").pairs
        for name in ("LES-AV", "DRIVE")
    )
    settings = {"steps": STEPS_IN_A_MINUTE} | parse_settings(advanced)
    figures = {"labels": labels}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["NAPARI_RETINA_HOME"] = scratch
        if labels != Labels.NONE:
            job, of_job = fine_tune(les[:TRAINING_IMAGES], labels, model, settings, Path(scratch))
            model = shutil.copyfile(job.best_model, keep) if keep else job.best_model
            figures |= of_job
        figures |= figures_of(model, les[TRAINING_IMAGES:])
        figures["rite_av_dice"] = av_dice(model, rite)
    print(json.dumps(figures))


@app.command()
def table(runs: list[Path], plot: Path = Path("fine_tuning.png")):
    """Compare what `run` printed. The first file is that of the model before fine-tuning."""
    figure = Figure(figsize=(5.5, 3.4), layout="constrained")
    axes = figure.subplots()
    results = [json.loads(path.read_text()) for path in runs]
    goals = np.array(results[0]["errors"])[:, -1:]
    for path, figures in zip(runs, results, strict=True):
        errors = np.array(figures["errors"])
        # An image that never gets there counts as one click more than were made.
        clicks = np.count_nonzero(np.minimum.accumulate(errors, axis=1) > goals, axis=1)
        shown = [f"{name} {figures[name]:.3f}" for name in (*SCORES, "rite_av_dice")]
        print(f"{path.stem}: {', '.join(shown)}, pixel error {errors[:, 0].mean():.0f}")
        print(f"  clicks to the old model's last error: {clicks.mean():.1f} {clicks.tolist()}")
        axes.plot(errors.mean(axis=0), label=path.stem.replace("_", " "))
    axes.set(xlabel="clicks", ylabel="pixel error on six other images", ylim=(0, None))
    axes.legend()
    figure.savefig(plot)


if __name__ == "__main__":
    app()
