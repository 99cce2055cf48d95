"""The geometry of a line drawn over the labels. A path is an (n, 2) array of points."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from napari_retina.editing.edit import Point

SMALLEST_BRUSH = 0.75  # radius in pixels; a smaller brush could pass between pixel centres
PIXELS_AT_ONCE = 200_000  # A tube is worked out in parts of this size, which fit the cache.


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


def normals(path: np.ndarray, span: int) -> np.ndarray:
    """Return the unit vector across a path at each point, from its `tangents`."""
    directions = tangents(path, span)
    return np.column_stack([directions[:, 1], -directions[:, 0]])


def smoothed(path: np.ndarray, sigma: float) -> np.ndarray:
    """Smooth a path over `sigma` points, and leave its ends where they are."""
    margin = int(4 * sigma) + 1
    extended = np.pad(path, ((margin, margin), (0, 0)), "reflect", reflect_type="odd")
    return ndimage.gaussian_filter1d(extended, sigma, axis=0)[margin:-margin]


def tube(path: np.ndarray, radii: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Return the (n, 2) pixels of an image that lie within the radii of a dense path's points."""
    # The path is cut into straight pieces, which may be longer where the tube is wide.
    spacing = max(lengths(np.diff(path, axis=0)).max(initial=0), 1e-3)
    stride = max(1, int(1.5 * np.sqrt(radii.mean()) / spacing))
    knots = np.append(np.arange(0, len(path), stride), len(path) - 1)
    reach = int(radii.max() + stride * spacing / 2) + 1
    pieces_at_once = max(1, PIXELS_AT_ONCE // (2 * reach + 1) ** 2)

    found = []
    for first in range(0, len(knots) - 1, pieces_at_once):
        part = knots[first : first + pieces_at_once + 1]
        found.append(_pixels_around(path[part], radii[part], reach, shape))
    return np.column_stack(np.divmod(distinct(np.concatenate(found)), shape[1]))


def distinct(pixels: np.ndarray) -> np.ndarray:
    """Sort indices and drop the repeats. For this, sorting is far quicker than `np.unique`."""
    pixels = np.sort(pixels)
    return pixels[np.diff(pixels, prepend=-1) > 0]


def _pixels_around(
    corners: np.ndarray, radii: np.ndarray, reach: int, shape: tuple[int, ...]
) -> np.ndarray:
    """Return the flat indices within the radii of a polyline, testing a square around each side."""
    middles = np.rint((corners[:-1] + corners[1:]) / 2).astype(int)
    square = np.arange(-reach, reach + 1)
    # Each of these has the axes (side, row, column).
    rows = middles[:, :1, None] + square[:, None]
    cols = middles[:, 1:, None] + square
    down = (rows - corners[:-1, :1, None]).astype(np.float32)
    right = (cols - corners[:-1, 1:, None]).astype(np.float32)
    side_down, side_right = np.diff(corners, axis=0).T[..., None, None].astype(np.float32)
    first_radii = radii[:-1, None, None].astype(np.float32)
    last_radii = radii[1:, None, None].astype(np.float32)

    along = (down * side_down + right * side_right) / (side_down**2 + side_right**2 + 1e-9)
    along = along.clip(0, 1)
    squared_distances = (down - along * side_down) ** 2 + (right - along * side_right) ** 2
    is_inside = squared_distances <= (first_radii + along * (last_radii - first_radii)) ** 2
    is_inside &= (rows >= 0) & (rows < shape[0]) & (cols >= 0) & (cols < shape[1])
    return (rows * shape[1] + cols)[is_inside]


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
