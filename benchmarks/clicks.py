"""How much error a simulated grader removes with a few clicks, and how good the review list is."""

import json
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Annotated

import numpy as np
import typer
from matplotlib.figure import Figure
from scipy.spatial import KDTree

import napari_retina as retina
from benchmarks import grader
from benchmarks.centreline_error import Reference
from napari_retina.io.pairing import pair_folders

CLICKS, TYPE_CLICKS, REVIEW_ITEMS = 40, 20, 20


def is_real_error(doubt, errors, tolerance):
    """Whether error lies along an item for twice the tolerance, or for half of its length."""
    along = len(set().union(*errors.query_ball_point(doubt.line, tolerance)))
    return along >= min(2 * tolerance, np.hypot(*np.diff(doubt.line, axis=0).T).sum() / 2)


def remaining_after_each_click(scene, reference, clicks, mistakes, gain_of, measure, rng, used):
    remaining = [int(measure(scene.labels).sum())]
    for count, name, labels in grader.correct(scene, reference, clicks, mistakes, gain_of, rng):
        used[name] += count + 1 - len(remaining)
        remaining += remaining[-1:] * (count - len(remaining)) + [int(measure(labels).sum())]
    return np.array(remaining + remaining[-1:] * (clicks + 1 - len(remaining)))


def review_figures(scene, reference):
    errors = KDTree(np.argwhere(reference.error_map(scene.labels)))
    doubts = [item.doubt for item in retina.review(scene)[:REVIEW_ITEMS]]
    marked = KDTree(np.vstack([doubt.line for doubt in doubts]))
    return {
        "review_hits_at_20": fmean(is_real_error(d, errors, reference.tolerance) for d in doubts),
        "review_error_covered_at_20": fmean(marked.query(errors.data)[0] <= reference.tolerance),
        "review_fixes_that_help_at_20": fmean(
            reference.error_removed(scene.labels, doubt.fix()) > 0 for doubt in doubts
        ),
    }


def measure_image(photograph, prediction, reference_labels, rng, used):
    """The figures of one image, and its centreline error after each click, in field diameters."""
    scene = retina.Scene.of(photograph, prediction.labels, prediction)
    reference = Reference(reference_labels, scene.graph.diameter)
    error = remaining_after_each_click(
        *(scene, reference, CLICKS, grader.centreline_mistakes),
        *(reference.error_removed, reference.error_map, rng, used),
    )
    wrong = remaining_after_each_click(
        *(scene, reference, TYPE_CLICKS, grader.type_mistakes),
        *(reference.wrong_type_removed, reference.wrong_type, rng, Counter()),
    )
    figures = {
        "error_removed_at_40": 1 - error[-1] / max(error[0], 1),
        "type_error_removed_at_20": 1 - wrong[-1] / wrong[0] if wrong[0] else 1,
        # A brush has to pass once along every pixel of centreline that it puts right.
        "brush_pixels_for_the_same_gain": error[0] - error[-1],
    }
    return figures | review_figures(scene, reference), error / scene.graph.diameter


def plot(path, error):
    figure = Figure(figsize=(5.5, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.plot(error, label="centreline error left")
    axes.plot(error[0] - error, "--", label="brush stroke for the same gain")
    axes.set(xlabel="clicks", ylabel="length, in field diameters", ylim=(0, None))
    axes.legend()
    figure.savefig(path)


def main(
    images: Path,
    labels: Path,
    model: str = "compact",
    plot_file: Annotated[Path, typer.Option("--plot")] = Path("clicks.png"),
    as_json: Annotated[bool, typer.Option("--json")] = False,
    seed: int = 0,
):
    rng, used, results = np.random.default_rng(seed), Counter(), []
    for image, reference in pair_folders(images, labels).pairs:
        photograph = retina.load_photograph(image)
        prediction = retina.predict(photograph, model)
        results.append(
            measure_image(photograph, prediction, retina.read_labels(reference), rng, used)
        )
    means = {key: round(fmean(one[key] for one, _ in results), 4) for key in results[0][0]}
    error = np.mean([curve for _, curve in results], axis=0)
    plot(plot_file, error)
    means |= {"images": len(results), "clicks_by_tool": dict(used)}
    if as_json:
        print(json.dumps(means | {"error_after_each_click": error.round(4).tolist()}))
    else:
        print(*(f"{key:34}{value}" for key, value in means.items()), sep="\n")


if __name__ == "__main__":
    typer.run(main)
