"""A region that the user has drawn around, as the (n, 2) corners of its outline."""

from collections.abc import Sequence

import cv2
import numpy as np

from napari_retina.editing.edit import Point
from napari_retina.editing.strokes import evenly_spaced
from napari_retina.errors import RetinaError
from napari_retina.vessels.skeleton import Box, box_around, box_corner

CLICK_SLIP = 0.006  # share of the field of view's diameter that the mouse may move during a click


def as_points(points: Sequence[Point] | np.ndarray) -> np.ndarray:
    """Return (row, column) points as an (n, 2) array, or refuse anything else."""
    array = np.asarray(points, float)
    if array.ndim != 2 or array.shape[1] != 2 or not len(array) or not np.isfinite(array).all():
        raise RetinaError("give a list of one or more points, each as (row, column)")
    return array


def is_click(points: np.ndarray, diameter: float) -> bool:
    """Tell whether a stroke has stayed so near its start that it was meant as a click."""
    return bool(np.ptp(points, axis=0).max() < CLICK_SLIP * diameter)


def circle(centre: Point | np.ndarray, radius: float) -> np.ndarray:
    """Return the corners of a circular region."""
    angles = np.linspace(0, 2 * np.pi, 90, endpoint=False)
    return centre + radius * np.column_stack([np.sin(angles), np.cos(angles)])


def outline(corners: np.ndarray) -> np.ndarray:
    """Return points a pixel apart all around a region."""
    if not len(corners):
        return corners
    return evenly_spaced(np.vstack([corners, corners[:1]]), 1)


def region_mask(corners: np.ndarray, shape: tuple[int, ...]) -> tuple[Box, np.ndarray]:
    """Return the box of an image that holds a region, and the region's mask in that box."""
    box = box_around(corners, 0, shape)
    mask = np.zeros([max(0, side.stop - side.start) for side in box], np.uint8)
    if mask.size:
        corners_xy = np.rint(corners - box_corner(box)).astype(np.int32)[:, ::-1]
        cv2.fillPoly(mask, [corners_xy], 1)
    return box, mask.view(bool)


def pixels_of(mask: np.ndarray, box: Box) -> tuple[np.ndarray, np.ndarray]:
    """Return the image's rows and columns of a mask that covers one box of it."""
    rows, cols = np.divmod(np.flatnonzero(mask), max(1, mask.shape[1]))
    return rows + box[0].start, cols + box[1].start


def spread(values: np.ndarray, reach: int) -> np.ndarray:
    """Dilate a mask, or take the largest of other values, over a square of this half-width."""
    square = np.ones((2 * reach + 1, 2 * reach + 1), np.uint8)
    if values.dtype == bool:
        return cv2.dilate(values.view(np.uint8), square).view(bool)
    return cv2.dilate(values, square)
