"""Two brushes that know about vessels. A stroke is the list of points that the mouse passed."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from napari_retina.editing.edit import Edit, Point
from napari_retina.editing.recolour import recolour
from napari_retina.editing.relabel import check_type
from napari_retina.editing.scene import Scene
from napari_retina.editing.strokes import crossed, evenly_spaced, tangents, tube
from napari_retina.vessels.classes import CROSSING

ALONG = np.cos(np.radians(35))


def paint_type(scene: Scene, stroke: Sequence[Point], radius: float, label: int) -> Edit:
    """Recolour the vessel pixels under a stroke. Following a vessel spares those that it meets."""
    check_type(label)
    labels, skeleton = scene.labels, scene.graph.skeleton
    path, pixels = _footprint(stroke, radius, labels.shape)
    pixels = pixels[labels[tuple(pixels.T)] > 0]
    under = np.ravel_multi_index(tuple(pixels.T), labels.shape)
    touched = np.unique(skeleton.owner.ravel()[skeleton.cells_of(*pixels.T)])

    segments, followed = list(scene.graph.segments_of(touched.tolist())), []
    directions, finder = tangents(path, int(2 * radius) + 4), KDTree(path)
    for segment in segments:
        points = skeleton.centres(segment.cells)
        agreement = (tangents(points, 5) * directions[finder.query(points)[1]]).sum(axis=1)
        is_followed = np.isin(segment.cells, touched) & (abs(agreement) > ALONG)
        followed += np.array(segment.cells)[is_followed].tolist()

    if len(followed) * skeleton.step < max(2 * radius, len(path) / 4):  # a dab, or a scribble
        return Edit.of(labels, under, np.full(len(under), label))
    edit = recolour(scene, segments, label, np.array(followed))
    changed = np.ravel_multi_index((edit.rows, edit.cols), labels.shape)
    is_under = np.isin(changed, under)
    return Edit.of(labels, changed[is_under], edit.values[is_under])


def crossings_of_stroke(scene: Scene, stroke: Sequence[Point], radius: float, label: int) -> Edit:
    """The crossings that a plain brush stroke makes, given the scene from before it."""
    path, pixels = _footprint(stroke, radius, scene.labels.shape)
    rows, cols = pixels[crossed(scene, path, radius, pixels, label)].T
    return Edit(rows, cols, np.full(len(rows), CROSSING, np.uint8))


def _footprint(
    stroke: Sequence[Point], radius: float, shape: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray]:
    path = evenly_spaced(np.array(stroke, float), 1)
    return path, tube(path, np.full(len(path), max(radius, 0.75)), shape)[0]
