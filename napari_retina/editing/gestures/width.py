"""Making a vessel thinner or thicker."""

import math
from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np
from skimage.morphology import skeletonize

from napari_retina.editing.edit import Edit, Point
from napari_retina.editing.gestures.relabel import relabel
from napari_retina.editing.regions import pixels_of, spread
from napari_retina.editing.scene import Scene
from napari_retina.editing.tool import Amount, Scope, Tool
from napari_retina.errors import RetinaError
from napari_retina.vessels.classes import ARTERY, BACKGROUND, CROSSING, UNKNOWN
from napari_retina.vessels.skeleton import Box, bounding_box, box_around, grown

# One step moves each edge by this share of the field of view's diameter, or by this many pixels.
STEP, SMALLEST_STEP = 0.00025, 0.55
MOST_STEPS = 20
NARROWEST = 0.0015  # share of the diameter; no vessel is made thinner than this
TILE = 160  # A long vessel is worked on in squares of this many pixels, which spares the rest.


def change_width(scene: Scene, point: Point, steps: int, scope: Scope = "vessel") -> Edit:
    """Make the vessel at a point thicker or thinner, with smooth edges.

    A vessel that gets thinner never breaks. One that gets thicker takes only background, and keeps
    clear of the vessels that it did not touch before.

    Parameters
    ----------
    scene : Scene
        The photograph and its labels.
    point : (float, float)
        The (row, column) of the click, in the photograph's pixels. It may miss the vessel by 0.8%
        of the field of view's diameter.
    steps : int
        From -20 to 20; positive is thicker. A step changes the width by 0.05% of the field of
        view's diameter, and by at least about a pixel.
    scope : {"segment", "vessel", "downstream"}
        How far the change reaches, as for `relabel`.

    Returns
    -------
    Edit
        The change, which is empty if there is no vessel at the point, or it can get no thinner.

    Raises
    ------
    RetinaError
        If `steps` or `scope` is none of those above.

    Examples
    --------
    >>> import napari_retina as retina
    >>> import numpy as np
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> labels = np.zeros((1411, 1411), np.uint8)
    >>> labels[700:708, 600:900] = retina.VEIN
    >>> scene = retina.Scene.of(PHOTOGRAPH, labels, landmarks=retina.Landmarks())
    >>> thinner = retina.change_width(scene, (703, 750), -2).applied_to(labels)
    >>> print(np.count_nonzero(thinner[:, 750]))
    6
    """
    if not abs(steps) <= MOST_STEPS:
        raise RetinaError(f"steps must be from {-MOST_STEPS} to {MOST_STEPS}, not {steps}")
    vessel = _vessel_at(scene, point, scope)
    if not vessel or not steps:
        return Edit()
    labels, diameter, cell = scene.labels, scene.graph.diameter, scene.graph.skeleton.step
    shift = abs(steps) * max(SMALLEST_STEP, STEP * diameter)

    is_own = np.zeros(labels.shape, bool)
    is_own[vessel.rows, vessel.cols] = True

    edits = [Edit()]
    margin = math.ceil(shift) + 2 * cell + 2
    corners = np.array(
        [(vessel.rows.min(), vessel.cols.min()), (vessel.rows.max(), vessel.cols.max())]
    )
    for tile, box in _tiles(is_own, box_around(corners, margin, labels.shape), margin):
        if steps > 0:
            changed = _thicker(labels[box], is_own[box], shift, cell)
        else:
            changed = _thinner(labels[box], is_own[box], shift, cell, NARROWEST * diameter)
        edits.append(_edit_within(tile, box, labels[box], changed))
    return _joined(edits)


def _vessel_at(scene: Scene, point: Point, scope: Scope) -> Edit:
    """Return the pixels that Relabel would reach, so that a scope means the same to both."""
    typed = relabel(scene, point, UNKNOWN, scope)
    if scene.labels.max() < UNKNOWN:
        return typed
    others = relabel(scene, point, ARTERY, scope)
    is_untyped = scene.labels[others.rows, others.cols] == UNKNOWN
    untyped = Edit(others.rows[is_untyped], others.cols[is_untyped], others.values[is_untyped])
    return _joined([typed, untyped])


def _joined(edits: list[Edit]) -> Edit:
    return Edit(
        np.concatenate([edit.rows for edit in edits]),
        np.concatenate([edit.cols for edit in edits]),
        np.concatenate([edit.values for edit in edits]),
    )


def _tiles(is_own: np.ndarray, whole: Box, margin: int) -> Iterator[tuple[Box, Box]]:
    """Yield squares that hold all near the vessel, each with the box that must be looked at."""
    tops, lefts = (range(side.start, side.stop, TILE) for side in whole)
    for top, left in product(tops, lefts):
        tile = (slice(top, top + TILE), slice(left, left + TILE))
        around = grown(tile, margin, is_own.shape)
        found = bounding_box(is_own[around])
        if found:
            found = _moved(found, around[0].start, around[1].start)
            yield tile, grown(found, margin, is_own.shape)


def _moved(box: Box, down: int, right: int) -> Box:
    """Return a box in another place, without what would lie above or left of the image."""
    rows, cols = box
    return (
        slice(max(0, rows.start + down), max(0, rows.stop + down)),
        slice(max(0, cols.start + right), max(0, cols.stop + right)),
    )


def _edit_within(tile: Box, box: Box, before: np.ndarray, after: np.ndarray) -> Edit:
    """Return the part of a change to the labels in a box that lies in the tile."""
    top, left = box[0].start, box[1].start
    inside = _moved(tile, -top, -left)
    rows, cols = pixels_of(before[inside] != after[inside], inside)
    return Edit(rows + top, cols + left, after[rows, cols])


def _distance_outside(mask: np.ndarray) -> np.ndarray:
    """Return how far each pixel's centre lies from the edge of a mask. Inside it is -0.5."""
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5) - 0.5


def _smoothed(distances: np.ndarray, cell: int) -> np.ndarray:
    """Smoothing the distances rounds off the steps and the bumps of an edge."""
    return cv2.GaussianBlur(distances, (2 * cell + 1, 2 * cell + 1), 0.6 * cell)


def _thicker(labels: np.ndarray, is_own: np.ndarray, shift: float, cell: int) -> np.ndarray:
    """Return the labels with the vessel's edges moved outwards."""
    reach = math.ceil(shift)
    is_new = (_smoothed(_distance_outside(is_own), cell) < shift) & (labels == BACKGROUND)

    # The graph takes two vessels for one unless a whole cell between them is empty.
    is_other = (labels != BACKGROUND) & ~is_own
    clearance = 2 * cell - 1
    is_at_junction = spread(is_own & spread(is_other, 1), reach + clearance)
    is_new &= is_at_junction | ~spread(is_other, clearance)
    if is_at_junction.any():
        is_apart = is_other & ~_joined_to(is_own, labels != BACKGROUND)
        is_new &= ~spread(is_apart, clearance)

    # Each pass colours one more ring of pixels, so each takes the type of its nearest edge.
    types = labels * (is_own & (labels != CROSSING))
    for _ in range(reach):
        types += spread(types, 1) * (is_new & (types == BACKGROUND))
    return labels + types * is_new


def _thinner(
    labels: np.ndarray, is_own: np.ndarray, shift: float, cell: int, narrowest: float
) -> np.ndarray:
    """Return the labels with the vessel's edges moved inwards."""
    is_vessel = labels != BACKGROUND
    depth = _smoothed(_distance_outside(~is_vessel), cell)
    deepest_nearby = spread(depth, math.ceil(shift + narrowest / 2))
    limit = np.minimum(deepest_nearby - max(0.3, narrowest / 2 - 0.5), shift)
    is_lost = (depth < limit) & is_own & (labels != CROSSING)
    is_kept = is_vessel & ~is_lost
    if _may_break(is_vessel, is_lost):
        # The centreline mends a break, and what is not joined to it is a crumb of the old edge.
        centreline = skeletonize(is_vessel)
        is_kept = _joined_to(centreline, is_kept | centreline)
    return labels * is_kept


def _joined_to(seeds: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Return the pieces of a mask that hold a seed. The seeds must lie in the mask."""
    count, numbered = cv2.connectedComponents(mask.view(np.uint8))
    pieces = np.asarray(numbered, int)
    has_seed = np.zeros(count, bool)
    has_seed[pieces[seeds]] = True
    return has_seed.take(pieces)


def _may_break(is_vessel: np.ndarray, is_lost: np.ndarray) -> bool:
    """Tell whether a loss changes what is joined to what. This is far quicker than thinning."""
    # A vessel that leaves the box must stay joined to its edge.
    is_kept = is_vessel.copy()
    is_kept[1:-1, 1:-1] &= ~is_lost[1:-1, 1:-1]
    return _count_pieces(is_kept) != _count_pieces(is_vessel)


def _count_pieces(is_vessel: np.ndarray) -> tuple[int, int]:
    """Count the pieces of vessel and the holes in them. A break changes one of the two."""
    contours, family = cv2.findContours(
        is_vessel.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE
    )
    holes = int(np.count_nonzero(family[0, :, 3] >= 0)) if contours else 0  # A hole has a parent.
    return len(contours) - holes, holes


TOOL = Tool(
    name="width",
    key="",
    help="Point at a vessel, press − or + to make it thinner or thicker, and click.",
    edit=lambda scene, gesture: change_width(
        scene, gesture.points[0], gesture.amount, gesture.scope
    ),
    uses_class=False,
    amount=Amount(),
    nothing_to_do="Nothing changed. Point at a vessel, press − or +, and click.",
)
