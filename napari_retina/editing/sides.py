"""Telling apart an artery and a vein that lie side by side, with no background between them.

The graph sees one wide vessel there. Only the labels and the model show which side is which.
"""

import cv2
import numpy as np

from napari_retina.editing.scene import Scene
from napari_retina.vessels.classes import ARTERY, CROSSING, UNKNOWN
from napari_retina.vessels.skeleton import NEIGHBOURS, box_around, box_corner

LABEL_LEANING = np.array([0, 1, -1, 0, 0])  # of each class
LEAST_LEANING = 0.1  # A smaller one is no sign of either type.
CLEAR_LEANING = 0.3  # of a neighbour's cells
WIDEST_NEIGHBOUR = 1.6  # in radii of the two vessels together
NARROWEST_PAIR = 0.0045  # their radius, as a share of the field of view's diameter
NEAR_WALL = 0.7  # share of the radius
COMPASS = np.array([np.divide(step, np.hypot(*step)) for step in NEIGHBOURS])
MARGIN = 2  # cells around the chosen ones in which a neighbour must go on


def leanings(scene: Scene, cells: np.ndarray | list[int]) -> np.ndarray:
    """Return how each cell leans, from -1 for surely a vein to 1 for surely an artery.

    The model says how sure a label is, and speaks for vessels that have no type. A label that
    contradicts the model is a person's, and is sure.
    """
    classes = scene.classes(cells)
    labelled = LABEL_LEANING[classes]
    predicted = scene.evidence.type_margin(ARTERY, scene.graph.skeleton.centres(cells))
    return np.where((classes == UNKNOWN) | (labelled * predicted > 0), predicted, labelled)


def centreline_leanings(scene: Scene, cells: np.ndarray, side: int) -> np.ndarray:
    """Return the leanings of centreline cells, for a vessel that leans to a `side`: 1, -1 or 0.

    The centreline of two vessels together runs in the wider one. It counts as the vessel's own
    wherever its type lies along a wall.
    """
    skeleton = scene.graph.skeleton
    values = leanings(scene, cells)
    radii = skeleton.radius.take(cells)
    is_wide = radii > NARROWEST_PAIR * scene.graph.cells_across
    doubtful = np.flatnonzero(is_wide & (side * values < CLEAR_LEANING))
    if side and len(doubtful):
        # The radius is a distance from the background, so these are all vessel cells.
        offsets = (NEAR_WALL * radii[doubtful, None, None] * COMPASS).astype(int)
        around = cells[doubtful, None] + offsets @ (skeleton.width, 1)
        most_own = (side * leanings(scene, around.ravel())).reshape(around.shape).max(axis=1)
        values[doubtful] = np.where(most_own > CLEAR_LEANING, side * most_own, values[doubtful])
    return values


def neighbours_cells(scene: Scene, chosen: np.ndarray, own_leaning: float) -> np.ndarray:
    """Return those of a vessel's chosen cells that belong to one of the other type alongside.

    Such a neighbour lies beside cells of the vessel's own type, and goes on outside the chosen
    cells. A patch of the wrong type does not go on, and a wrong stretch fills the whole width.
    """
    if abs(own_leaning) < LEAST_LEANING or not len(chosen):
        return chosen[:0]
    skeleton = scene.graph.skeleton
    points = np.column_stack(np.divmod(chosen, skeleton.width))
    box = box_around(points, MARGIN, skeleton.mask.shape)
    corner = box_corner(box)
    chosen_mask = np.zeros(skeleton.mask[box].shape, np.uint8)
    chosen_mask[tuple((points - corner).T)] = 1
    square = np.ones((2 * MARGIN + 1, 2 * MARGIN + 1), np.uint8)
    near_mask = cv2.dilate(chosen_mask, square).view(bool) & skeleton.mask[box]

    # From here on, each array has a value for each of the vessel cells in and around the chosen.
    in_box = np.flatnonzero(near_mask)
    rows, cols = np.divmod(in_box, near_mask.shape[1])
    cells = (rows + corner[0]) * skeleton.width + cols + corner[1]
    is_chosen = chosen_mask.take(in_box) > 0
    is_other = np.sign(own_leaning) * leanings(scene, cells) < -CLEAR_LEANING

    def drawn(flags: np.ndarray) -> np.ndarray:
        image = np.zeros_like(chosen_mask)
        image.put(in_box, flags)
        return image

    _, numbered = cv2.connectedComponents(drawn(is_other | (scene.classes(cells) == CROSSING)))
    parts = numbered.take(in_box).astype(int)
    is_suspect = is_chosen & np.isin(parts, parts[is_other & ~is_chosen], kind="table")
    if not is_suspect.any():
        return chosen[:0]
    from_own = cv2.distanceTransform(1 - drawn(is_chosen & ~is_other), cv2.DIST_L2, 3).take(in_box)
    radii = skeleton.radius.take(skeleton.owner.take(cells))
    fills_the_width = is_suspect & (from_own > WIDEST_NEIGHBOUR * radii)
    is_wrong_stretch = np.bincount(parts, fills_the_width) > np.bincount(parts, is_suspect) / 3
    return cells[is_suspect & ~is_wrong_stretch[parts]]
