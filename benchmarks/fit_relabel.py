"""Fit the network that tells Relabel where to go on.

Give folders of training images and of their artery and vein labels, in pairs. The shipped weights
were fitted on the training folders of DRIVE and HRF, in that order.
"""

import json
import sys
from pathlib import Path

import cv2
import numpy as np
import torch
from scipy.spatial import KDTree

import napari_retina as retina
from benchmarks import damage
from benchmarks.relabels import ReferenceTrees, situations, untyped, without_prediction
from napari_retina.editing.following import Follower
from napari_retina.editing.steps import WEIGHTS_FILE
from napari_retina.imaging.field import find_field_of_view
from napari_retina.io.pairing import pair_folders
from napari_retina.vessels.classes import TYPES

CLICKS = 20  # in each situation
MOST_STEPS = 8  # from a click, so that the largest trees do not outweigh the rest
LARGEST_SIDES = (1000, 1600)  # a larger photograph is shrunk to a size between these
HIDDEN_UNITS = 64
BATCHES = 5000
# The made-up mistakes are far commoner than real ones, so their steps count for less.
WEIGHTS = {"whole tree wrong": 0.5, "wrong from halfway": 0.5}


class Truth:
    """The point of each type's reference tree that lies under each centreline cell."""

    def __init__(self, graph, trees):
        self.trees = trees
        skeleton = graph.skeleton
        cells = skeleton.centreline_cells()
        reach = 0.002 * graph.diameter + (1 + 0.7 * skeleton.radius.take(cells)) * skeleton.step
        self.points = {}
        for label in TYPES:
            indices = np.flatnonzero(trees.types == label)
            distances, nearest = KDTree(trees.points[indices]).query(skeleton.centres(cells))
            self.points[label] = np.full(skeleton.mask.size, -1)
            self.points[label][cells] = np.where(distances < reach, indices[nearest], -1)

    def points_of(self, cells, label):
        points = self.points[label][cells]
        return points[points >= 0]

    def is_right(self, click, walk):
        """Tell whether a walk is still on the clicked tree, or None if it is on no true vessel."""
        cells, ends = walk.piece.cells, self.trees.ends
        known = np.any([self.points[label][cells] >= 0 for label in TYPES], axis=0).sum()
        if known < len(cells) / 3:
            return None
        points = self.points_of(cells, self.trees.types[click])
        if walk.is_upstream:
            is_on_tree = (points <= click) & (click < ends[points])
        else:
            is_on_tree = (click <= points) & (points < ends[click])
        return is_on_tree.sum() > 0.6 * known


def steps_from(scene, truth, click):
    """Yield the features and the rightness of each step along the true tree, or off it."""
    label = truth.trees.types[click]
    cell = scene.graph.cell_near(truth.trees.points[click])
    if cell is None:
        return
    follower = Follower(scene, cell, label)
    if len(truth.points_of(follower.piece.cells, label)) < len(follower.piece) / 2:
        return  # The labels lack the clicked vessel, so the click went to another.

    def verdicts(walk):
        judged = {after: truth.is_right(click, after) for after in follower.steps(walk)}
        return {after: is_right for after, is_right in judged.items() if is_right is not None}

    waiting, seen = [], {follower.piece}
    for start in (follower.start(end, is_up) for is_up in (False, True) for end in (0, 1)):
        for after, is_right in verdicts(start).items():
            yield [*follower.features.of(start, after, is_guess=True), is_right]
        if any(verdicts(start).values()):
            waiting.append((start, 0))
    for walk, steps in waiting:
        for after, is_right in verdicts(walk).items():
            if after.piece.segment not in seen:
                yield [*follower.features.of(walk, after, is_guess=False), is_right]
                if is_right and steps < (MOST_STEPS / 3 if walk.is_upstream else MOST_STEPS):
                    seen.add(after.piece.segment)
                    waiting.append((after, steps + 1))


def degraded(photograph, rng):
    """Imitate a poor camera, as the model knows its training images too well to err on them."""
    field = find_field_of_view(photograph)
    recoloured = (photograph / 255) ** rng.uniform(0.7, 1.4, 3) * rng.uniform(0.75, 1.2, 3)
    copy = np.uint8(255 * recoloured.clip(0, 1))
    copy = damage.blur(copy, field, rng.uniform(0.0005, 0.002))
    copy = damage.haze(copy, field, rng.uniform(0, 0.4))
    return damage.jpeg(copy, field, rng.uniform(35, 90))


def examples(photograph, reference, rng):
    """Yield rows of features, each followed by whether the step is right and by its weight."""
    zoom = min(1, rng.uniform(*LARGEST_SIDES) / max(reference.shape))
    photograph = cv2.resize(photograph, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    reference = cv2.resize(reference, photograph.shape[1::-1], None, 0, 0, cv2.INTER_NEAREST_EXACT)
    landmarks = retina.find_landmarks(photograph)
    drawn = retina.Scene.of(photograph, reference, landmarks=landmarks)
    trees = ReferenceTrees(reference, drawn.graph)

    def rows(scene, truth, points, weight):
        for click in rng.choice(points, CLICKS):
            yield from ([*row, weight] for row in steps_from(scene, truth, click))

    truth = Truth(drawn.graph, trees)
    yield from rows(untyped(drawn), truth, trees.clickable, 0.5)
    yield from rows(drawn, truth, trees.clickable, 0.2)
    for image in (photograph, degraded(photograph, rng)):
        prediction = retina.predict(image, check=False)
        predicted = retina.Scene.of(image, prediction.labels, prediction, landmarks)
        truth = Truth(predicted.graph, trees)
        cases = [("as predicted", predicted, trees.clickable), *situations(predicted, trees, rng)]
        for name, scene, points in cases:
            if name != "untyped" and rng.random() < 1 / 3:
                scene = without_prediction(scene)
            yield from rows(scene, truth, points, WEIGHTS.get(name, 1))


def fit(rows):
    """Train the network, and return each layer's weights with the bias as the last column."""
    inputs, truth, weights = rows[:, :-2], rows[:, -2], rows[:, -1]
    mean, deviation = inputs.mean(axis=0), inputs.std(axis=0)
    standardised = (inputs - mean) / deviation
    torch.manual_seed(0)
    hidden = torch.nn.Linear(inputs.shape[1], HIDDEN_UNITS)
    output = torch.nn.Linear(HIDDEN_UNITS, 1)
    network = torch.nn.Sequential(hidden, torch.nn.ReLU(), torch.nn.Dropout(0.2), output)
    optimiser = torch.optim.Adam(network.parameters(), 0.01, weight_decay=1e-4)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, BATCHES)
    for _ in range(BATCHES):
        batch = torch.randint(len(rows), (1024,))
        # Many clicks pass the same junction. Noise keeps the network from learning it by heart.
        noisy = standardised[batch] + 0.3 * torch.randn(len(batch), inputs.shape[1])
        loss = torch.nn.BCEWithLogitsLoss(weights[batch])(network(noisy)[:, 0], truth[batch])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    # The standardisation is folded into the first layer, so that it takes the raw features.
    folded = hidden.weight / deviation
    return {
        "hidden": torch.column_stack([folded, hidden.bias - folded @ mean]),
        "output": torch.cat([output.weight[0], output.bias]),
    }


def main(folders):
    rng, rows = np.random.default_rng(0), []
    for images, labels in zip(folders[::2], folders[1::2], strict=True):
        for image, reference in pair_folders(images, labels).pairs:
            found = examples(retina.load_photograph(image), retina.read_labels(reference), rng)
            rows.append(np.array(list(found), np.float32))
    layers = fit(torch.tensor(np.vstack(rows)))
    # Adding zero turns -0.0 into 0.0.
    rounded = {
        name: (layer.double().round(decimals=3) + 0).tolist() for name, layer in layers.items()
    }
    WEIGHTS_FILE.write_text(json.dumps(rounded, separators=(",", ":")) + "\n")
    print(f"Fitted to {sum(map(len, rows))} steps")


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
