"""Telling true crossings from stretches of vessel whose type is merely unclear."""

import cv2
import numpy as np

LONGEST_CROSSING = 0.025  # A true crossing spans at most this share of the field's diameter.


def long_crossings(is_crossing: np.ndarray, diameter: float) -> np.ndarray:
    """Find the patches of a boolean mask that are too long to be true crossings."""
    _, patches, boxes, _ = cv2.connectedComponentsWithStats(is_crossing.view(np.uint8))
    spans = np.hypot(boxes[:, cv2.CC_STAT_WIDTH], boxes[:, cv2.CC_STAT_HEIGHT])
    is_long = spans > LONGEST_CROSSING * diameter
    is_long[0] = False  # The first patch is everything that is no crossing.
    return np.take(is_long, np.asarray(patches, int))
