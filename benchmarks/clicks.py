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
from napari_retina.editing.strokes import lengths
from napari_retina.io.pairing import pair_folders

CLICKS = 40
TYPE_CLICKS = 20
REVIEW_ITEMS = 20


def is_real_error(doubt, errors, tolerance):
    """Tell whether error lies along a doubt for twice the tolerance, or for half of its length."""
    errors_by_point = errors.query_ball_point(doubt.line, tolerance)
    nearby_errors = {error for near_point in errors_by_point for error in near_point}
    length = lengths(np.diff(doubt.line, axis=0)).sum()
    return len(nearby_errors) >= min(2 * tolerance, length / 2)


def remaining_after_each_click(scene, reference, clicks, mistakes, gain_of, measure, rng, used):
    """Return the error after 0 to `clicks` clicks, and add each tool's clicks to `used`."""
    remaining = np.full(clicks + 1, int(measure(scene.labels).sum()))
    previous_count = 0
    for count, name, labels in grader.correct(scene, reference, clicks, mistakes, gain_of, rng):
        used[name] += count - previous_count
        remaining[count:] = measure(labels).sum()
        previous_count = count
    return remaining


def review_figures(scene, reference):
    errors = KDTree(np.argwhere(reference.error_map(scene.labels)))
    doubts = [item.doubt for item in retina.review(scene)[:REVIEW_ITEMS]]
    marked = KDTree(np.vstack([doubt.line for doubt in doubts]))
    distances_to_marked, _ = marked.query(errors.data)
    hits = [is_real_error(doubt, errors, reference.tolerance) for doubt in doubts]
    gains = [reference.error_removed(scene.labels, doubt.fix()) for doubt in doubts]
    return {
        "review_hits_at_20": fmean(hits),
        "review_error_covered_at_20": fmean(distances_to_marked <= reference.tolerance),
        "review_fixes_that_help_at_20": fmean(gain > 0 for gain in gains),
    }


def measure_image(photograph, prediction, reference_labels, rng, used):
    """Return one image's figures, and its centreline error after each click in field diameters."""
    scene = retina.Scene.of(photograph, prediction.labels, prediction)
    reference = Reference(reference_labels, scene.graph.diameter)
    error = remaining_after_each_click(
        scene,
        reference,
        CLICKS,
        mistakes=grader.centreline_mistakes,
        gain_of=reference.error_removed,
        measure=reference.error_map,
        rng=rng,
        used=used,
    )
    wrong = remaining_after_each_click(
        scene,
        reference,
        TYPE_CLICKS,
        mistakes=grader.type_mistakes,
        gain_of=reference.wrong_type_removed,
        measure=reference.wrong_type,
        rng=rng,
        used=Counter(),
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
    rng = np.random.default_rng(seed)
    used = Counter()
    results, curves = [], []
    for image, reference in pair_folders(images, labels).pairs:
        photograph = retina.load_photograph(image)
        prediction = retina.predict(photograph, model)
        reference_labels = retina.read_labels(reference)
        figures, curve = measure_image(photograph, prediction, reference_labels, rng, used)
        results.append(figures)
        curves.append(curve)
    means = {key: round(fmean(figures[key] for figures in results), 4) for key in results[0]}
    error = np.mean(curves, axis=0)
    plot(plot_file, error)
    means |= {"images": len(results), "clicks_by_tool": dict(used)}
    if as_json:
        print(json.dumps(means | {"error_after_each_click": error.round(4).tolist()}))
    else:
        for key, value in means.items():
            print(f"{key:34}{value}")


if __name__ == "__main__":
    typer.run(main)
