"""Whether clicks make the labels better: for a plain user, and for a grader who previews."""

import json
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Annotated

import numpy as np
import typer
from matplotlib.figure import Figure

import napari_retina as retina
from benchmarks import grader, plain_user, relabels
from benchmarks.pixel_error import Reference
from napari_retina.io.pairing import pair_folders

CLICKS = 40


def plot(path, remaining):
    figure = Figure(figsize=(5.5, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.plot(100 * remaining)
    axes.set(xlabel="clicks", ylabel="pixel error left, in %", ylim=(0, None))
    figure.savefig(path)


def main(
    images: Path,
    labels: Path,
    model: str = "compact",
    plot_file: Annotated[Path | None, typer.Option("--plot")] = None,
    as_json: Annotated[bool, typer.Option("--json")] = False,
    seed: int = 0,
):
    rng = np.random.default_rng(seed)
    clicks_by_tool = Counter()
    traces, fixes, relabellings, curves = [], [], [], []
    for image, reference_file in pair_folders(images, labels).pairs:
        photograph = retina.load_photograph(image)
        prediction = retina.predict(photograph, model)
        scene = retina.Scene.of(photograph, prediction.labels, prediction)
        reference = Reference(retina.read_labels(reference_file), scene.graph.diameter)
        traces += plain_user.traces(scene, reference)
        fixes += plain_user.fixes(scene, reference)
        relabellings += relabels.relabel_outcomes(scene, reference.labels, rng)
        errors = grader.error_after_each_click(scene, reference, CLICKS, rng, clicks_by_tool)
        curves.append(errors / errors[0])

    remaining = np.mean(curves, axis=0)
    figures = {
        "traces_that_help": fmean(trace.gain > 0 for trace in traces),
        "traced_pixels_right": sum(t.right for t in traces) / sum(t.drawn for t in traces),
        "fixes_that_help": fmean(gain > 0 for gain in fixes),
        "fixes_listed": len(fixes) / len(curves),
        **relabels.relabel_figures(relabellings),
        "error_removed_at_40": 1 - remaining[-1],
    }
    figures = {name: round(float(value), 4) for name, value in figures.items()}
    figures |= {"images": len(curves), "clicks_by_tool": dict(clicks_by_tool)}
    if plot_file:
        plot(plot_file, remaining)
    if as_json:
        print(json.dumps(figures | {"error_after_each_click": remaining.round(4).tolist()}))
    else:
        for name, value in figures.items():
            print(f"{name:26}{value}")


if __name__ == "__main__":
    typer.run(main)
