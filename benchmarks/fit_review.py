"""Fit the network that ranks review items. Give folders of training images and labels, in pairs."""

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
from napari_retina.editing.review.doubts import KINDS
from napari_retina.editing.review.error_probability import WEIGHTS_FILE, DoubtFeatures
from napari_retina.editing.review.search import find_doubts
from napari_retina.io.pairing import pair_folders
from napari_retina.vessels.classes import is_untyped

HIDDEN_UNITS = 32
LARGEST_SIDE = 1200  # larger photographs are shrunk, as all features are free of scale


def degraded(photograph, rng):
    """Imitate another camera, as the model knows its training images too well to err on them."""
    soft = cv2.GaussianBlur(photograph / 255, (0, 0), photograph.shape[1] / 1500)
    colour_mix = np.abs(np.eye(3) + rng.normal(0, rng.uniform(0.05, 0.2), (3, 3)))
    colour_mix /= colour_mix.sum(axis=0)
    gammas = rng.uniform(0.8, 1.3, 3)
    recoloured = np.uint8(255 * soft**gammas @ colour_mix)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 100))]
    _, jpeg = cv2.imencode(".jpg", recoloured, quality)
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR)


def examples(photograph, labels, rng):
    """Yield rows of features, each followed by whether the doubt is a real error."""
    zoom = min(1, LARGEST_SIDE / max(labels.shape))
    photograph = cv2.resize(photograph, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    height, width = photograph.shape[:2]
    labels = cv2.resize(labels, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)

    prediction = retina.predict(photograph, check=False)
    yield from examples_in(retina.Scene.of(photograph, prediction.labels, prediction), labels)
    copy = degraded(photograph, rng)
    prediction = retina.predict(copy, check=False)
    yield from examples_in(retina.Scene.of(copy, prediction.labels, prediction), labels)
    # Imported labels come without probabilities.
    yield from examples_in(retina.Scene.of(copy, prediction.labels), labels)


def examples_in(scene, true_labels):
    found_labels = scene.labels
    has_types = not is_untyped(true_labels)
    if not has_types:
        # A vessel mask still tells how readily its graders drew faint vessels. Every vessel on both
        # sides becomes an artery, so that types cannot count as errors.
        true_labels = np.minimum(true_labels, retina.ARTERY)
        found_labels = np.minimum(found_labels, retina.ARTERY)
    reference = Reference(true_labels, scene.graph.diameter)
    errors = KDTree(np.argwhere(reference.error_map(found_labels)))
    features = DoubtFeatures(scene)
    for doubt in find_doubts(scene):
        if has_types or KINDS[doubt.kind] != "type":
            yield [*features.of(doubt), is_real_error(doubt, errors, reference.tolerance)]


def fit(rows):
    """Train the network, and return each layer's weights with the bias as the last column."""
    inputs, truth = rows[:, :-1], rows[:, -1]
    mean, deviation = inputs.mean(axis=0), inputs.std(axis=0)
    torch.manual_seed(0)
    hidden = torch.nn.Linear(inputs.shape[1], HIDDEN_UNITS)
    output = torch.nn.Linear(HIDDEN_UNITS, 1)
    network = torch.nn.Sequential(hidden, torch.nn.ReLU(), output)
    optimiser = torch.optim.Adam(network.parameters(), 0.02, weight_decay=1e-3)
    standardised = (inputs - mean) / deviation
    for _ in range(500):
        optimiser.zero_grad()
        logits = network(standardised)[:, 0]
        loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, truth)
        loss.backward()
        optimiser.step()
    # The standardisation is folded into the first layer, so that it takes the raw features.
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
    rounded = {}
    for name, layer in weights.items():
        values = layer.detach().double().round(decimals=4)
        rounded[name] = (values + 0).tolist()  # Adding zero turns -0.0 into 0.0.
    WEIGHTS_FILE.write_text(json.dumps(rounded, separators=(",", ":")) + "\n")
    print(f"Fitted to {len(rows)} doubts")


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
