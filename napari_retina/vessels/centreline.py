"""The centreline cost map with which AVTopoNet weights its pixel losses."""

import numpy as np
from skimage.morphology import skeletonize


def centreline_cost(mask: np.ndarray) -> np.ndarray:
    """1 / (1 + d) inside a boolean mask and 0 outside, as float32.

    d is the distance in pixels to the centreline, measured without leaving the mask.
    """
    import skfmm  # compiled on most systems, so training without this map does not need it

    if not mask.any():
        return np.zeros(mask.shape, np.float32)
    front = np.ma.masked_array(np.where(skeletonize(mask), 0.0, 1.0), ~mask)
    return np.ma.filled(1 / (1 + np.abs(skfmm.distance(front))), 0).astype(np.float32)
