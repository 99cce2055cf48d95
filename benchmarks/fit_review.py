"""Fit the review's ranking to the mistakes that `compact` makes on the public training sets."""

import json
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import typer
from scipy.special import expit

import napari_retina as retina
from benchmarks.pixel_error import Reference
from napari_retina.editing.review.doubts import KINDS
from napari_retina.editing.review.features import DoubtFeatures
from napari_retina.editing.review.forecast import RANKING_FILE
from napari_retina.editing.review.search import find_doubts
from napari_retina.io.pairing import pair_folders
from napari_retina.training.camera import degrade
from napari_retina.vessels.classes import is_untyped

# Each set has its folder of labels, and the number of its last photographs that are used.
SETS = {"DRIVE": ("av", 20), "HRF": ("av", 12), "CHASE_DB1": ("vessels", 6), "ORVS": ("vessels", 8)}
LARGEST_SIDE = 1500  # Larger photographs are shrunk, as the features are free of scale.
LEAST_PROBABILITY = 0.25  # A missing vessel of which the model sees less would never be listed.
SPOILED_VESSELS = 8
PENALTY = 4  # on the squared weights of the standardised features


class Example(NamedTuple):
    """A doubt's features, and the pixel error that its fix removed for each pixel of its area."""

    features: dict
    gain: float


def degraded(photograph, rng):
    """Imitate another camera, as the model knows its training images too well to err on them."""
    gammas = rng.uniform(0.8, 1.25, 3)
    copy = np.uint8(255 * (degrade(photograph, 0.25, rng) / 255) ** gammas)
    return copy * retina.find_field_of_view(photograph).mask()[..., None]


def spoiled(scene, rng):
    """Imitate imported labels: give some vessels the wrong type, and paint some too wide."""
    on_vessels = np.argwhere(scene.labels)
    for _ in range(SPOILED_VESSELS):
        swapped, widened = map(tuple, rng.choice(on_vessels, 2))
        edit = retina.swap(scene, swapped, rng.choice(["segment", "downstream"]))
        scene = scene.with_labels(edit.applied_to(scene.labels))
        edit = retina.change_width(scene, widened, int(rng.integers(2, 6)))
        scene = scene.with_labels(edit.applied_to(scene.labels))
    landmarks = retina.Landmarks(disc=scene.graph.disc)
    return retina.Scene.of(scene.evidence.photograph, scene.labels, None, landmarks)


def examples_in(scene, truth):
    """Yield the group and the example of each doubt about a scene."""
    features = DoubtFeatures(scene)
    # A vessel mask says nothing about types, so every vessel on both sides becomes an artery.
    has_types = not is_untyped(truth)
    highest = retina.UNKNOWN if has_types else retina.ARTERY
    reference = Reference(np.minimum(truth, highest), scene.graph.diameter)
    labels = np.minimum(scene.labels, highest)

    for doubt in find_doubts(scene):
        mistake = KINDS[doubt.kind]
        measured = features.of(doubt)
        is_unlikely = mistake == "missing" and measured["probability"] < LEAST_PROBABILITY
        if (mistake == "type" and not has_types) or is_unlikely:
            continue
        fix = doubt.fix()
        fix = retina.Edit(fix.rows, fix.cols, np.minimum(fix.values, highest))
        gain = reference.error_removed(labels, fix) / (features.area(doubt) + 1)
        yield features.group(doubt), Example(measured, gain)


def scenes_of(photograph, has_types, index, rng):
    """Yield the model's scene. One with typed labels is also degraded, or spoiled, in turns."""
    prediction = retina.predict(photograph, check=False)
    scene = retina.Scene.of(photograph, prediction.labels, prediction)
    yield scene
    if has_types and index % 3:
        copy = degraded(photograph, rng)
        prediction = retina.predict(copy, check=False)
        yield retina.Scene.of(copy, prediction.labels, prediction)
    elif has_types:
        yield spoiled(scene, rng)


def fit(examples):
    """Fit a logistic regression by Newton's method, and describe it as `forecast` reads it."""
    names = list(examples[0].features)
    inputs = np.array([list(example.features.values()) for example in examples], float)
    gains = np.array([example.gain for example in examples])
    helps = gains > 0
    mean, deviation = inputs.mean(axis=0), inputs.std(axis=0) + 1e-3
    design = np.column_stack([(inputs - mean) / deviation, np.ones(len(inputs))])

    solution = np.zeros(design.shape[1])
    penalty = np.diag([PENALTY] * len(names) + [0])
    for _ in range(10):
        probabilities = expit(design @ solution)
        curvature = (design.T * probabilities * (1 - probabilities)) @ design + penalty
        gradient = design.T @ (helps - probabilities) - penalty @ solution
        solution += np.linalg.solve(curvature, gradient)

    # The standardisation is folded into the weights, so that they take the raw features.
    weights = solution[:-1] / deviation
    rounded = zip(names, weights.round(3).tolist(), strict=True)
    # The gains are those of the fixes that are likely to be listed.
    listed = probabilities**2
    return {
        "doubts": len(examples),
        "bias": round(solution[-1] - weights @ mean, 3),
        "weights": {name: weight for name, weight in rounded if weight},
        "gain if it helps": round(np.average(gains[helps], weights=listed[helps]), 3),
        "gain otherwise": round(np.average(gains[~helps], weights=listed[~helps]), 3),
    }


def gather(data, rng):
    """Return the examples of each group."""
    by_group = defaultdict(list)
    for name, (labels, count) in SETS.items():
        folder = data / name / "train"
        pairs = pair_folders(folder / "images", folder / labels).pairs[-count:]
        for index, (image, reference) in enumerate(pairs):
            photograph, truth = retina.load_photograph(image), retina.read_labels(reference)
            zoom = min(1, LARGEST_SIDE / max(truth.shape))
            photograph = cv2.resize(
                photograph, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA
            )
            size = photograph.shape[1::-1]
            truth = cv2.resize(truth, size, interpolation=cv2.INTER_NEAREST_EXACT)
            for scene in scenes_of(photograph, labels == "av", index, rng):
                for group, example in examples_in(scene, truth):
                    by_group[group].append(example)
    return by_group


def main(data: Path):
    by_group = gather(data, np.random.default_rng(0))
    fitted_on = {
        "outcome": "whether the fix lowers the pixel error",
        "model": retina.load_model("compact").id.model_dump(),
        "photographs": {f"{name}/train, the last": count for name, (_, count) in SETS.items()},
        "copies": "Those of DRIVE and HRF count again, degraded or with mistakes put in.",
    }
    fits = {group: fit(by_group[group]) for group in sorted(by_group)}
    RANKING_FILE.write_text(json.dumps({"fitted on": fitted_on, "fits": fits}, indent=1) + "\n")


if __name__ == "__main__":
    typer.run(main)
