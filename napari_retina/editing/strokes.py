"""The geometry of a line drawn over the labels. A path is an (n, 2) array of points."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from napari_retina.editing.edit import Point
from napari_retina.vessels.skeleton import box_around, box_corner

SMALLEST_BRUSH = 0.75  # radius in pixels; a smaller brush could pass between pixel centres


def lengths(vectors: np.ndarray) -> np.ndarray:
    """Return the length of each of (..., 2) vectors."""
    return np.hypot(vectors[..., 0], vectors[..., 1])


def evenly_spaced(corners: np.ndarray, spacing: float) -> np.ndarray:
    """Return points at most `spacing` apart along a polyline, from its first corner to its last."""
    side_lengths = lengths(np.diff(corners, axis=0))
    travelled = np.concatenate([[0], side_lengths.cumsum()])
    stops = np.linspace(0, travelled[-1], int(travelled[-1] / spacing) + 2)
    rows = np.interp(stops, travelled, corners[:, 0])
    cols = np.interp(stops, travelled, corners[:, 1])
    return np.column_stack([rows, cols])


def tangents(path: np.ndarray, span: int) -> np.ndarray:
    """Return the unit direction at each point, measured from `span` points back to `span` ahead."""
    index = np.arange(len(path))
    ahead = path[np.minimum(index + span, len(path) - 1)]
    behind = path[np.maximum(index - span, 0)]
    chords = ahead - behind
    return chords / np.maximum(lengths(chords), 1e-9)[:, None]


def tube(path: np.ndarray, radii: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Return the (n, 2) pixels of an image that lie within the radii of a dense path's points."""
    box = box_around(path, radii.max(), shape)
    corner = box_corner(box)

    # Drawing a line that is a little too thick is a quick way to find the pixels worth testing.
    canvas = np.zeros([max(1, side.stop - side.start) for side in box], np.uint8)
    line_xy = np.rint(path - corner).astype(np.int32)[:, ::-1]
    line_xy = np.repeat(line_xy, 2, axis=0)  # OpenCV draws nothing for a single point.
    cv2.polylines(canvas, [line_xy], isClosed=False, color=1, thickness=int(2 * radii.max()) + 3)
    drawn = np.flatnonzero(canvas.view(bool))
    pixels = np.column_stack(np.divmod(drawn, canvas.shape[1])) + corner
    pixels = pixels[(pixels < shape).all(axis=1)]

    distances, nearest = KDTree(path).query(pixels)
    return pixels[distances <= radii[nearest]]


def brush_footprint(
    stroke: Sequence[Point], radius: float, shape: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the dense path of a brush stroke, and the (n, 2) pixels under the brush."""
    path = evenly_spaced(np.array(stroke, float), 1)
    radii = np.full(len(path), max(radius, SMALLEST_BRUSH))
    return path, tube(path, radii, shape)


def true_runs(flags: np.ndarray) -> list[slice]:
    """Return a slice for each run of non-zero values in a 1D array."""
    numbered, _ = ndimage.label(flags)
    return [run for (run,) in ndimage.find_objects(numbered)]
