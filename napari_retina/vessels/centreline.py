"""The centreline cost map with which AVTopoNet weights its pixel losses."""

import numpy as np
from skimage.morphology import skeletonize


def centreline_cost(mask: np.ndarray) -> np.ndarray:
    """Return 1 / (1 + d) inside a boolean mask and 0 outside, as float32.

    d is the distance in pixels to the centreline, measured without leaving the mask.
    """
    # scikit-fmm must be compiled on most systems, so only training that uses this map needs it.
    import skfmm

    if not mask.any():
        return np.zeros(mask.shape, np.float32)
    level_set = np.where(skeletonize(mask), 0.0, 1.0)
    distances = np.abs(skfmm.distance(np.ma.masked_array(level_set, ~mask)))
    return np.ma.filled(1 / (1 + distances), 0).astype(np.float32)
