"""The geometry of a line drawn over the labels: the pixels under it, and what it crosses."""

import cv2
import numpy as np
from scipy.ndimage import find_objects, label
from scipy.spatial import KDTree

from napari_retina.editing.evidence import sample
from napari_retina.editing.scene import Scene
from napari_retina.vessels.classes import ARTERY, CROSSING, VEIN
from napari_retina.vessels.skeleton import box_around


def evenly_spaced(points: np.ndarray, spacing: float) -> np.ndarray:
    """Points along a polyline, from its first corner to its last."""
    travelled = np.concatenate([[0], np.hypot(*np.diff(points, axis=0).T).cumsum()])
    stops = np.linspace(0, travelled[-1], int(travelled[-1] / spacing) + 2)
    return np.column_stack([np.interp(stops, travelled, axis) for axis in points.T])


def tangents(path: np.ndarray, span: int) -> np.ndarray:
    """Unit directions, each from `span` points back to as many ahead."""
    index = np.arange(len(path))
    chords = path[np.minimum(index + span, len(path) - 1)] - path[np.maximum(index - span, 0)]
    return chords / np.maximum(np.hypot(*chords.T), 1e-9)[:, None]


def tube(
    path: np.ndarray, radii: np.ndarray, shape: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """The (n, 2) pixels within the radii of a dense path, and the path point nearest to each."""
    box = box_around(path, radii.max(), shape)
    corner = np.array([box[0].start, box[1].start])
    near = np.zeros([max(1, side.stop - side.start) for side in box], np.uint8)
    line = np.rint(path - corner).astype(np.int32)[:, ::-1]
    cv2.polylines(near, [np.repeat(line, 2, axis=0)], False, 1, int(2 * radii.max()) + 3)
    pixels = np.column_stack(np.divmod(np.flatnonzero(near.view(bool)), near.shape[1])) + corner
    pixels = pixels[(pixels < shape).all(axis=1)]
    distances, nearest = KDTree(path).query(pixels)
    inside = distances <= radii[nearest]
    return pixels[inside], nearest[inside]


def crossed(
    scene: Scene, path: np.ndarray, radius: float, pixels: np.ndarray, new_type: int
) -> np.ndarray:
    """Which of the (n, 2) `pixels` under a dense path lie on a vessel that it crosses.

    That is a vessel of the other type which the path enters and leaves again, and which goes on
    at both sides of it. Any other overlap is a join, or a correction of the type.
    """
    crossing = np.zeros(len(pixels), bool)
    if new_type not in (ARTERY, VEIN):
        return crossing
    other, skeleton = CROSSING - new_type, scene.graph.skeleton
    for (run,) in find_objects(label(sample(scene.labels, path) & other)[0]):
        if run.start == 0 or run.stop == len(path):
            continue
        entry, exit = path[run.start - 1], path[run.stop]
        length = np.hypot(*(exit - entry))
        wall = skeleton.step * sample(skeleton.radius, path[run] / skeleton.step).max()
        if not 0 < length < 8 * wall + 2:  # it runs along that vessel
            continue
        box = box_around(path[run], 3 * (radius + wall) + length, scene.labels.shape)
        corner = np.array([box[0].start, box[1].start])
        if not scene.labels[box].size:
            continue
        parts = cv2.connectedComponents(scene.labels[box] & other)[1]
        vessel = np.argwhere(parts == max(1, sample(parts, path[run] - corner).max())) + corner
        sideways = (vessel - entry) @ (np.array([[0, 1], [-1, 0]]) @ (exit - entry)) / length
        if len(vessel) and min(sideways.max(), -sideways.min()) > max(radius, wall) + 1:
            crossing |= np.hypot(*(pixels - (entry + exit) / 2).T) < length + 2 * radius
    return crossing & (scene.labels[tuple(pixels.T)] & other > 0)
