"""Where a person's labels differ from a prediction. Lengths are shares of the field's diameter."""

import cv2
import numpy as np

from napari_retina.vessels.classes import TYPES, UNKNOWN, is_untyped

SLACK = 0.002  # Edges that are this near to each other differ by habit, and not by a correction.
# A place takes in its surroundings. With only the wrong pixels stressed, the model would overshoot.
SURROUNDINGS = 0.006
FAR = 0.01  # A predicted vessel that is this far from all labels has not been painted.
MOST_UNPAINTED = 0.2  # Whole labels leave out less than this share of the predicted vessels.


def near(mask: np.ndarray, distance: float) -> np.ndarray:
    """Mark the pixels that are within a distance of a mask, or next to it."""
    outside = np.logical_not(mask).view(np.uint8)
    return cv2.distanceTransform(outside, cv2.DIST_L2, cv2.DIST_MASK_5) <= max(1, distance)


def corrected_places(labels: np.ndarray, draft: np.ndarray, diameter: float) -> np.ndarray:
    """Mark where a vessel was added to the draft, taken from it, or given another type."""
    slack = SLACK * diameter
    differs = _differs(labels > 0, draft > 0, slack)
    if not (is_untyped(labels) or is_untyped(draft)):
        is_typed = ~near((labels == UNKNOWN) | (draft == UNKNOWN), slack)
        for label in TYPES:
            differs |= is_typed & _differs((labels & label) > 0, (draft & label) > 0, slack)
    return near(differs, SURROUNDINGS * diameter)


def unpainted_share(labels: np.ndarray, predicted: np.ndarray, diameter: float) -> float:
    """Give the share of the predicted vessels' area that is far from all labels."""
    is_far = ~near(labels > 0, FAR * diameter)
    return float(is_far[predicted > 0].mean()) if predicted.any() else 0


def painted_places(labels: np.ndarray, diameter: float) -> np.ndarray:
    """Mark what partly painted labels do speak of: their own vessels, with the edges of those."""
    return near(labels > 0, 2 * SLACK * diameter)


def _differs(first: np.ndarray, second: np.ndarray, slack: float) -> np.ndarray:
    return (first & ~near(second, slack)) | (second & ~near(first, slack))
