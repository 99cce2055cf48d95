"""Turning a centreline into a labelled vessel: its width, its type and its crossings."""

import numpy as np

from napari_retina.editing.crossings import on_crossed_vessel
from napari_retina.editing.edges import SMALLEST_RADIUS
from napari_retina.editing.edit import Edit, flat_indices
from napari_retina.editing.evidence import sample
from napari_retina.editing.joins import Join, join_at, joined_type
from napari_retina.editing.scene import Scene
from napari_retina.editing.strokes import evenly_spaced, lengths, tube
from napari_retina.editing.taper import tapered_widths
from napari_retina.vessels.classes import ARTERY, BACKGROUND, CROSSING, UNKNOWN, VEIN

WIDTH_STEP = 0.55  # One step thicker adds this many pixels to the width, or frame pixels if larger.
WIDEST_GAP = 4  # An end is led on to a vessel of its type across this many frame pixels.
LEAST_MARGIN = 0.5  # The model must prefer a type by this, to name a vessel that its joins do not.


def draw_vessel(scene: Scene, centreline: np.ndarray, label: int | None, thicker: int = 0) -> Edit:
    """Draw a vessel along a centreline, which has a point every pixel of the evidence's frame.

    Without a `label`, it takes the type of the vessel that it joins.
    """
    evidence, labels = scene.evidence, scene.labels
    line = evidence.to_native(centreline)
    joins = [join_at(scene, line[0]), join_at(scene, line[-1])]
    if label is None:
        label = _type_as_joined(scene, line, joins)
    # A vessel of the other type is no parent, however near it is.
    parent, onward = (join if join and _may_join(join.label, label) else None for join in joins)
    if _runs_upstream(scene, line, parent, onward):
        line, parent, onward = line[::-1], onward, parent

    widths = tapered_widths(scene, line, label, parent, onward)
    widths += thicker * WIDTH_STEP * max(1, evidence.pixel_size)
    before = _bridge(scene, line[0], parent)[::-1]
    after = _bridge(scene, line[-1], onward)
    path = np.vstack([before, line, after])
    radii = np.maximum(np.pad(widths, (len(before), len(after)), "edge") / 2, SMALLEST_RADIUS)

    pixels = tube(path, radii, labels.shape)
    rows, cols = pixels.T
    present = labels[rows, cols]
    values = np.where(present == BACKGROUND, label, present)
    dense_path = evenly_spaced(path, 0.5)
    values[on_crossed_vessel(scene, dense_path, radii.mean(), pixels, label)] = CROSSING
    return Edit.of(labels, flat_indices(rows, cols, labels), values)


def _type_as_joined(scene: Scene, line: np.ndarray, joins: list[Join | None]) -> int:
    """Return the type that is joined. If that is none or both, a model that is sure decides."""
    types = {join.label for join in joins if join} & {ARTERY, VEIN}
    margin = scene.evidence.type_margin(ARTERY, line).mean()
    if len(types) != 1 and abs(margin) >= LEAST_MARGIN:
        return ARTERY if margin > 0 else VEIN
    return joined_type(joins) or UNKNOWN


def _may_join(first: int, second: int) -> bool:
    return {first, second} != {ARTERY, VEIN}


def _runs_upstream(scene: Scene, line: np.ndarray, first: Join | None, last: Join | None) -> bool:
    """Tell whether a line's parent is at its last point.

    A branch leaves the side of its parent. Failing that, a vessel leads away from the disc.
    """
    is_first_a_side = first is not None and not first.is_at_tip
    is_last_a_side = last is not None and not last.is_at_tip
    if is_first_a_side != is_last_a_side:
        return is_last_a_side
    root = np.multiply(scene.graph.root, scene.graph.skeleton.step)
    from_first, from_last = lengths(line[[0, -1]] - root)
    is_clearly_radial = abs(from_first - from_last) > lengths(line[0] - line[-1]) / 2
    if (first is None) != (last is None) and not is_clearly_radial:
        return first is None
    return bool(from_last < from_first)


def _bridge(scene: Scene, end: np.ndarray, join: Join | None) -> np.ndarray:
    """Return the points that lead from the end of a line into the vessel just beside it."""
    if join is None:
        return np.empty((0, 2))
    way = evenly_spaced(np.array([end, join.point]), scene.evidence.pixel_size)
    gap = np.count_nonzero(sample(scene.labels, way) == BACKGROUND)
    return way[1:] if 0 < gap <= WIDEST_GAP else np.empty((0, 2))
