"""Doubts about the places where a second reader's labels differ."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

from napari_retina.editing.edit import Edit, flat_indices
from napari_retina.editing.review.doubts import SHORTEST, Doubt
from napari_retina.editing.scene import Scene
from napari_retina.editing.strokes import evenly_spaced, tube
from napari_retina.vessels.classes import have_opposite_types
from napari_retina.vessels.graph import VesselGraph
from napari_retina.vessels.junctions import cells_along
from napari_retina.vessels.skeleton import Skeleton

KIND = "second reader"
TOLERANCE = 0.004  # share of the field's diameter by which two outlines of one vessel may differ


def find_disagreements(scene: Scene, theirs: np.ndarray) -> Iterator[Doubt]:
    """Doubt each vessel that a second reader's labels type otherwise, add or lack."""
    ours, diameter = scene.labels, scene.graph.diameter
    side = 2 * round(TOLERANCE * diameter) + 1
    square = np.ones((side, side), np.uint8)
    differences = {
        "take their type": have_opposite_types(ours, theirs),
        "add their vessel": (theirs > 0) & (cv2.dilate(ours, square) == 0),
        "remove it, as they have none": (ours > 0) & (cv2.dilate(theirs, square) == 0),
    }
    for proposal, mask in differences.items():
        skeleton = Skeleton.of(mask.view(np.uint8), diameter)
        graph = VesselGraph(skeleton, diameter)
        for vessel in graph.vessels():
            cells = cells_along(vessel)
            if len(cells) >= SHORTEST * graph.cells_across:
                line = skeleton.centres(cells)
                radius = skeleton.radius.flat[cells].max() * skeleton.step
                fix = partial(_take_theirs, ours, theirs, line, radius + side / 2)
                yield Doubt(KIND, proposal, line, fix)


def _take_theirs(ours: np.ndarray, theirs: np.ndarray, line: np.ndarray, radius: float) -> Edit:
    """Copy the second reader's labels within `radius` pixels of a line."""
    path = evenly_spaced(line, 1)
    rows, cols = tube(path, np.full(len(path), radius), ours.shape).T
    return Edit.of(ours, flat_indices(rows, cols, ours), theirs[rows, cols])
