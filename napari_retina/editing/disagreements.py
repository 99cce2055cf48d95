"""Review items for the places where a second reader's labels differ."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

from napari_retina.editing.doubts import SHORTEST, Doubt
from napari_retina.editing.edit import Edit
from napari_retina.editing.scene import Scene
from napari_retina.editing.strokes import evenly_spaced, tube
from napari_retina.vessels.classes import CROSSING
from napari_retina.vessels.graph import VesselGraph
from napari_retina.vessels.skeleton import Skeleton

KIND = "second reader"
TOLERANCE = 0.004  # share of the field's diameter by which two outlines of one vessel may differ


def find_disagreements(scene: Scene, theirs: np.ndarray) -> Iterator[Doubt]:
    ours, diameter = scene.labels, scene.graph.diameter
    reach = np.ones(2 * [2 * round(TOLERANCE * diameter) + 1], np.uint8)
    for proposal, differing in [
        ("take their type", (ours ^ theirs == CROSSING) & (ours > 0) & (theirs > 0)),
        ("add their vessel", (theirs > 0) & (cv2.dilate(ours, reach) == 0)),
        ("remove it, as they have none", (ours > 0) & (cv2.dilate(theirs, reach) == 0)),
    ]:
        graph = VesselGraph(Skeleton.of(differing.view(np.uint8), diameter), diameter)
        for course in graph.vessels():
            cells = [cell for arm in course for cell in arm.cells]
            if len(cells) >= SHORTEST * graph.cells_across:
                line = graph.skeleton.centres(cells)
                radius = graph.skeleton.radius.flat[cells].max() * graph.skeleton.step
                fix = partial(_take_theirs, ours, theirs, line, radius + len(reach) / 2)
                yield Doubt(KIND, proposal, line, fix)


def _take_theirs(ours: np.ndarray, theirs: np.ndarray, line: np.ndarray, radius: float) -> Edit:
    path = evenly_spaced(line, 1)
    where = tuple(tube(path, np.full(len(path), radius), ours.shape)[0].T)
    return Edit.of(ours, np.ravel_multi_index(where, ours.shape), theirs[where])
