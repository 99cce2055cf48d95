"""Fit the weights in editing/review.py. Give folders of training images and labels, in pairs."""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

import napari_retina as retina
from benchmarks.centreline_error import Reference
from napari_retina.editing.doubts import find_doubts
from napari_retina.editing.review import WEIGHTS, features
from napari_retina.io.pairing import pair_folders

RIDGE = 0.05


def examples(photograph, reference_labels):
    """(kind, features, whether the proposed fix lowers the centreline error)"""
    prediction = retina.predict(photograph)
    scene = retina.Scene.of(photograph, prediction.labels, prediction)
    reference = Reference(reference_labels, scene.graph.diameter)
    for doubt in find_doubts(scene):
        helps = reference.error_removed(scene.labels, doubt.fix()) > 0
        yield doubt.kind, features(scene, doubt), helps


def logistic_regression(rows):
    inputs, signs = np.array([x for x, _ in rows]), np.array([2 * helps - 1 for _, helps in rows])

    def loss(weights):
        return np.logaddexp(0, -signs * (inputs @ weights)).sum() + RIDGE * weights @ weights

    return minimize(loss, np.zeros(inputs.shape[1])).x


def main(folders):
    rows = defaultdict(list)
    for images, labels in zip(folders[::2], folders[1::2], strict=True):
        for image, reference in pair_folders(images, labels).pairs:
            photograph = retina.load_photograph(image)
            # The model knows its training images too well, so it also sees a worse copy of each.
            for copy in (photograph, degraded(photograph)):
                for kind, *row in examples(copy, retina.read_labels(reference)):
                    rows[kind].append(row)
    for kind in WEIGHTS:
        weights = tuple(logistic_regression(rows[kind]).round(1).tolist())
        print(
            f'"{kind}": {weights},  # {sum(helps for _, helps in rows[kind])} of {len(rows[kind])}'
        )


def degraded(photograph):
    noise = np.random.default_rng(0).normal(0, 2, photograph.shape)
    return np.clip(255 * (photograph / 255) ** (1.2, 0.9, 1.1) + noise, 0, 255).astype(np.uint8)


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
