"""Drawing a teacher's vessels in to the edges that the photograph shows.

A teacher puts edges where its own labellers did, and on a new camera it guesses whose to follow.
The widths that the measures read from the photograph give all such cameras one convention.
"""

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt
from skimage.morphology import skeletonize

from napari_retina.imaging.background import masked_blur
from napari_retina.measures.centrelines import trace_centrelines
from napari_retina.measures.widths import Gauge, with_photograph_widths
from napari_retina.vessels.classes import ARTERY, VEIN

# A blood column fades towards its walls. The labellers of the five training sets draw from 0.55 to
# 1.05 of a wide one, and this is their median.
VISIBLE_SHARE = 0.8
NARROWEST = 0.7  # No vessel is drawn in to less than this share of the teacher's width.
SMOOTHING = 0.006  # This is a share of the field's diameter.


def with_photograph_edges(
    planes: np.ndarray, photograph: np.ndarray, diameter: float
) -> np.ndarray:
    """Narrow the vessels in uint8 planes that start with artery, vein and vessel.

    Each is squeezed towards its skeleton, so none is broken. None is widened, because blur makes
    the thinnest vessels read too wide.
    """
    is_vessel = planes[..., 2] > 127
    if not is_vessel.any():
        return planes
    types = np.where(planes[..., 0] > planes[..., 1], np.uint8(ARTERY), np.uint8(VEIN))
    shares = _width_shares(types * is_vessel, photograph, diameter)

    skeleton = distance_transform_edt(
        ~skeletonize(is_vessel), return_distances=False, return_indices=True
    )
    outwards = np.indices(is_vessel.shape) - skeleton
    rows, cols = (skeleton + outwards / shares).astype(np.float32)
    squeezed = cv2.remap(planes, cols, rows, cv2.INTER_LINEAR)
    # Looking further out can find a neighbouring vessel, which must not appear twice.
    return np.minimum(planes, squeezed)


def _width_shares(labels: np.ndarray, photograph: np.ndarray, diameter: float) -> np.ndarray:
    """Map the share of its width that each vessel keeps. It is 1 where no width can be read."""
    drawn = {str(label): trace_centrelines(labels, label, diameter) for label in (ARTERY, VEIN)}
    read, _ = with_photograph_widths(drawn, Gauge(cv2.extractChannel(photograph, 1), diameter))

    excess = np.zeros(labels.shape, np.float32)
    is_read = np.zeros(labels.shape, bool)
    for name, lines in drawn.items():
        for drawn_line, read_line in zip(lines, read[name], strict=True):
            has_width = ~np.isnan(read_line.widths) & (drawn_line.widths > 0)
            points = drawn_line.points[has_width]
            rows = np.rint(points.real).astype(int).clip(0, labels.shape[0] - 1)
            cols = np.rint(points.imag).astype(int).clip(0, labels.shape[1] - 1)
            shares = VISIBLE_SHARE * read_line.widths[has_width] / drawn_line.widths[has_width]
            excess[rows, cols] = 1 - shares.clip(NARROWEST, 1)
            is_read[rows, cols] = True
    return 1 - masked_blur(excess[..., None], is_read, SMOOTHING * diameter)[..., 0]
