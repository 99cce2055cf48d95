"""Fit editing/chance.json. Give folders of training images and labels, in pairs."""

import json
import sys
from pathlib import Path

import cv2
import numpy as np
import torch
from scipy.spatial import KDTree

import napari_retina as retina
from benchmarks.centreline_error import Reference
from benchmarks.clicks import is_real_error
from napari_retina.editing.chance import WEIGHTS_FILE, Describer
from napari_retina.editing.doubts import KINDS, find_doubts
from napari_retina.io.pairing import pair_folders
from napari_retina.vessels.classes import is_untyped

HIDDEN_UNITS = 32
LARGEST_SIDE = 1200  # larger photographs are shrunk, as all features are free of scale


def degraded(photograph, rng):
    """The model knows its training images too well, so it is also shown another camera's copy."""
    soft = cv2.GaussianBlur(photograph / 255, (0, 0), photograph.shape[1] / 1500)
    mix = np.abs(np.eye(3) + rng.normal(0, rng.uniform(0.05, 0.2), (3, 3)))
    cast = np.uint8(255 * soft ** rng.uniform(0.8, 1.3, 3) @ (mix / mix.sum(axis=0)))
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 100))]
    return cv2.imdecode(cv2.imencode(".jpg", cast, quality)[1], cv2.IMREAD_COLOR)


def examples(photograph, labels, rng):
    """Rows of features, each followed by whether the doubt is a real error."""
    zoom = min(1, LARGEST_SIDE / max(labels.shape))
    photograph = cv2.resize(photograph, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    labels = cv2.resize(labels, photograph.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    # A vessel mask still tells how readily its graders drew faint vessels.
    is_typed = not is_untyped(labels)
    labels = labels if is_typed else np.minimum(labels, retina.ARTERY)
    for copy in (photograph, degraded(photograph, rng)):
        prediction = retina.predict(copy, check=False)
        # Imported labels come without probabilities.
        for known in [prediction] if copy is photograph else [prediction, None]:
            scene = retina.Scene.of(copy, prediction.labels, known)
            reference, describer = Reference(labels, scene.graph.diameter), Describer(scene)
            found = scene.labels if is_typed else np.minimum(scene.labels, retina.ARTERY)
            errors = KDTree(np.argwhere(reference.error_map(found)))
            for doubt in (d for d in find_doubts(scene) if is_typed or KINDS[d.kind] != "type"):
                yield [
                    *describer.features(doubt),
                    is_real_error(doubt, errors, reference.tolerance),
                ]


def fit(rows):
    inputs, truth = rows[:, :-1], rows[:, -1]
    mean, deviation = inputs.mean(axis=0), inputs.std(axis=0)
    torch.manual_seed(0)
    hidden, output = (
        torch.nn.Linear(inputs.shape[1], HIDDEN_UNITS),
        torch.nn.Linear(HIDDEN_UNITS, 1),
    )
    network = torch.nn.Sequential(hidden, torch.nn.ReLU(), output)
    optimiser = torch.optim.Adam(network.parameters(), 0.02, weight_decay=1e-3)
    standardised = (inputs - mean) / deviation
    for _ in range(500):
        optimiser.zero_grad()
        torch.nn.BCEWithLogitsLoss()(network(standardised)[:, 0], truth).backward()
        optimiser.step()
    weights = hidden.weight / deviation
    return {
        "hidden": torch.column_stack([weights, hidden.bias - weights @ mean]),
        "output": torch.cat([output.weight[0], output.bias]),
    }


def main(folders):
    rng, rows = np.random.default_rng(0), []
    for images, labels in zip(folders[::2], folders[1::2], strict=True):
        for image, reference in pair_folders(images, labels).pairs:
            rows += examples(retina.load_photograph(image), retina.read_labels(reference), rng)
    weights = fit(torch.tensor(np.array(rows, np.float32)))
    rounded = {
        name: (w.detach().double().round(decimals=4) + 0).tolist() for name, w in weights.items()
    }
    WEIGHTS_FILE.write_text(json.dumps(rounded, separators=(",", ":")) + "\n")
    print(f"Fitted to {len(rows)} doubts")


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
