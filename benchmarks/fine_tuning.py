"""Fine-tune on the first LES-AV images with the train command, and score on the last six."""

import os
import shutil
import tempfile
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Annotated

import numpy as np
import typer
from matplotlib.figure import Figure

import napari_retina as retina
from benchmarks import grader
from benchmarks.clicks import CLICKS
from benchmarks.pixel_error import Reference
from benchmarks.timing import run_command, show
from napari_retina.io.pairing import pair_folders


def fine_tune(pairs, model, minutes, scratch):
    for side, name in enumerate(("images", "labels")):
        (scratch / name).mkdir(parents=True)
        for pair in pairs:
            shutil.copyfile(pair[side], scratch / name / pair[side].name)
    data = ["--images", scratch / "images", "--labels", scratch / "labels"]
    options = ["--out", scratch / "model", "--from", model, "--minutes", minutes]
    taken, memory = run_command("train", *data, *options)
    show(f"{len(pairs)} images: the whole job, at a peak of {memory.megabytes:.0f} MB", taken, "s")
    return scratch / "model"


def dice(model, pairs):
    measure = (
        "av_dice" if "artery" in retina.load_model(model).card.design.classes else "vessel_dice"
    )
    return fmean(
        retina.score(retina.segment(image, model), retina.read_labels(labels), centrelines=False)[
            measure
        ]
        for image, labels in pairs
    )


def error_curve(model, pairs):
    """Mean pixel error after each click, in field diameters."""
    curves = []
    for image, labels in pairs:
        prediction = retina.predict(image, model)
        scene = retina.Scene.of(image, prediction.labels, prediction)
        reference = Reference(retina.read_labels(labels), scene.graph.diameter)
        rng = np.random.default_rng(0)
        error = grader.error_after_each_click(scene, reference, CLICKS, rng, Counter())
        curves.append(error / scene.graph.diameter)
    return np.mean(curves, axis=0)


def main(
    data: Path,
    model: str = "compact",
    minutes: float = 1,
    counts: Annotated[list[int] | None, typer.Option("--images")] = None,
    clicks: Annotated[
        bool, typer.Option(help="Also the clicks saved and the loss on RITE.")
    ] = True,
    plot: Path = Path("fine_tuning.png"),
):
    les, rite = (
        pair_folders(data / n / "test/images", data / n / "test/av").pairs
        for n in ("LES-AV", "DRIVE")
    )
    held_out, scores = les[5:], {0: dice(model, les[5:])}
    show("before: Dice", scores[0], "")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["NAPARI_RETINA_HOME"] = scratch
        for count in counts or (1, 2, 5):
            tuned = fine_tune(les[:count], model, minutes, Path(scratch, str(count)))
            scores[count] = dice(tuned, held_out)
            show(f"{count} images: Dice", scores[count], "")
        if clicks:
            show("RITE before: Dice", dice(model, rite), "")
            show("RITE after: Dice", dice(tuned, rite), "")
            before, after = error_curve(model, held_out), error_curve(tuned, held_out)
            show("centreline error before", before[0], "diameters")
            show("centreline error after", after[0], "diameters")
            show(
                f"of {CLICKS} clicks, saved for the same error",
                np.count_nonzero(after[:-1] <= before[-1]),
                "",
            )

    figure = Figure(figsize=(4.5, 3), layout="constrained")
    axes = figure.subplots()
    axes.plot(list(scores), list(scores.values()), "o-")
    axes.set(xlabel="corrected images", ylabel="Dice on six other images", xticks=list(scores))
    figure.savefig(plot)


if __name__ == "__main__":
    typer.run(main)
