"""A plain user, who takes every result as it comes, with no preview and no undo."""

from typing import NamedTuple

import numpy as np
from skimage.morphology import skeletonize

import napari_retina as retina
from benchmarks.pixel_error import near
from napari_retina.editing.strokes import lengths
from napari_retina.vessels.classes import TYPES
from napari_retina.vessels.graph import VesselGraph
from napari_retina.vessels.skeleton import Skeleton

TRACES = 8
FIXES = 10

# These are shares of the field's diameter.
CLEAR_OF_LABELS = 0.002
SHORTEST_TRACE = 0.02
LONGEST_TRACE = 0.15


class MissedVessel(NamedTuple):
    """An unbranched piece of the reference's centreline, with its true type."""

    line: np.ndarray
    label: int
    length: float


class Trace(NamedTuple):
    """The pixel error that a trace removed, the pixels that it drew, and how many are right."""

    gain: int
    drawn: int
    right: int


def missed_vessels(labels, reference):
    """List the pieces of the reference that are worth a trace, with the longest first."""
    diameter = reference.diameter
    is_clear = ~near(labels, CLEAR_OF_LABELS * diameter)
    missed = []
    for label in TYPES:
        lines = skeletonize((reference.labels & label) > 0) & is_clear
        # A diameter of one keeps the cells as small as the pixels.
        graph = VesselGraph(Skeleton.of(lines.view(np.uint8), diameter=1), diameter)
        for segment in graph.segments():
            line = graph.skeleton.centres(segment.cells)
            length = lengths(np.diff(line, axis=0)).sum()
            if SHORTEST_TRACE <= length / diameter <= LONGEST_TRACE:
                missed.append(MissedVessel(line, label, length))
    return sorted(missed, key=lambda vessel: vessel.length, reverse=True)


def traces(scene, reference):
    """Trace the longest missed vessels from end to end, each with its true type chosen."""
    outcomes = []
    for vessel in missed_vessels(scene.labels, reference)[:TRACES]:
        edit = retina.trace(scene, [vessel.line[0], vessel.line[-1]], vessel.label)
        right = np.count_nonzero(reference.near_vessels[edit.rows, edit.cols])
        outcomes.append(Trace(reference.error_removed(scene.labels, edit), len(edit), right))
        scene = scene.with_labels(edit.applied_to(scene.labels))
    return outcomes


def fixes(scene, reference):
    """Accept the first review items, and return the pixel error that each removes."""
    gains = []
    for item in retina.review(scene)[:FIXES]:
        edit = item.doubt.fix()
        gains.append(reference.error_removed(scene.labels, edit))
    return gains
