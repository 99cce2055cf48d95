"""A stroke of napari's own brush right across a vessel of the other type makes a crossing.

This is no tool of its own, as napari does the painting. The GUI adds it to each stroke.
"""

from collections.abc import Sequence

import numpy as np

from napari_retina.editing.crossings import on_crossed_vessel
from napari_retina.editing.edit import Edit, Point
from napari_retina.editing.scene import Scene
from napari_retina.editing.strokes import brush_footprint
from napari_retina.vessels.classes import CROSSING


def crossings_of_stroke(scene: Scene, stroke: Sequence[Point], radius: float, label: int) -> Edit:
    """Mark the crossings that a plain brush stroke makes, given the scene from before it."""
    path, pixels = brush_footprint(stroke, radius, scene.labels.shape)
    is_crossing = on_crossed_vessel(scene, path, radius, pixels, label)
    rows, cols = pixels[is_crossing].T
    return Edit(rows, cols, np.full(len(rows), CROSSING, np.uint8))
