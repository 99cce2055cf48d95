"""Convex polygons, whose corners are (n, 2) arrays of (row, column)."""

import cv2
import numpy as np


def fill_polygon(corners: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Return the mask of a convex polygon with these (n, 2) corners, as (row, column)."""
    # OpenCV takes (x, y) in fixed point, here with four bits for the fraction.
    corners_xy = np.round(corners[:, ::-1] * 16).astype(np.int32)
    mask = np.zeros(shape, np.uint8)
    cv2.fillConvexPoly(mask, corners_xy, 1, shift=4)
    return mask.view(bool)


def clipped(corners: np.ndarray, beyond: np.ndarray) -> np.ndarray:
    """Cut a convex polygon along a line, given how far each corner lies beyond that line."""
    following = np.roll(np.arange(len(corners)), -1)
    is_kept = beyond <= 0
    is_cut = is_kept != is_kept[following]
    share = beyond / np.where(is_cut, beyond - beyond[following], 1)
    cuts = corners + share[:, None] * (corners[following] - corners)
    # Each corner is followed by the cut in its side, so the corners stay in order.
    points = np.stack([corners, cuts], axis=1)
    return points[np.column_stack([is_kept, is_cut])]
