"""Finding where a newly drawn vessel crosses one that is already labelled."""

import cv2
import numpy as np

from napari_retina.editing.evidence import sample
from napari_retina.editing.scene import Scene
from napari_retina.editing.strokes import lengths, true_runs
from napari_retina.vessels.classes import TYPES, opposite_type
from napari_retina.vessels.skeleton import box_around, box_corner

QUARTER_TURN = np.array([[0, 1], [-1, 0]])


def on_crossed_vessel(
    scene: Scene, path: np.ndarray, radius: float, pixels: np.ndarray, new_type: int
) -> np.ndarray:
    """Tell which of the (n, 2) `pixels` under a dense path lie on a vessel that it crosses.

    That is a vessel of the other type which the path enters and leaves again, and which goes on
    at both sides of it. Any other overlap is a join, or a correction of the type.
    """
    is_near_crossing = np.zeros(len(pixels), bool)
    if new_type not in TYPES:
        return is_near_crossing
    other_type = opposite_type(new_type)
    for run in true_runs(sample(scene.labels, path) & other_type):
        if _is_crossing(scene, path, run, radius, other_type):
            before, after = path[run.start - 1], path[run.stop]
            middle = (before + after) / 2
            is_near_crossing |= lengths(pixels - middle) < lengths(after - before) + 2 * radius
    rows, cols = pixels.T
    is_other_type = (scene.labels[rows, cols] & other_type) > 0
    return is_near_crossing & is_other_type


def _is_crossing(
    scene: Scene, path: np.ndarray, run: slice, radius: float, other_type: int
) -> bool:
    """Tell whether a run of a path's points, all on a vessel of the other type, goes across it."""
    if run.start == 0 or run.stop == len(path):
        return False
    skeleton = scene.graph.skeleton
    before, after = path[run.start - 1], path[run.stop]
    length = lengths(after - before)
    vessel_radius = skeleton.step * sample(skeleton.radius, path[run] / skeleton.step).max()
    # A path that stays on a vessel for several of its widths runs along it.
    if not 0 < length < 8 * vessel_radius + 2:
        return False

    box = box_around(path[run], 3 * (radius + vessel_radius) + length, scene.labels.shape)
    if not scene.labels[box].size:
        return False
    corner = box_corner(box)
    _, pieces = cv2.connectedComponents(scene.labels[box] & other_type)
    piece = max(1, sample(pieces, path[run] - corner).max())
    vessel = np.argwhere(pieces == piece) + corner
    if not len(vessel):
        return False
    sideways = (vessel - before) @ (QUARTER_TURN @ (after - before)) / length
    shorter_side = min(sideways.max(), -sideways.min())
    return shorter_side > max(radius, vessel_radius) + 1
