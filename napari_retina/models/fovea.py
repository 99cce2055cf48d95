"""From the fovea's probability map to a point."""

import cv2
import numpy as np

from napari_retina.models.landmark_maps import LandmarkMaps, strongest_patches
from napari_retina.vessels.landmarks import Disc

FOVEA_PEAK = 0.2  # A fovea that is in view reaches at least this probability.
FOVEA_MARGIN = 0.04  # Within this share of the diameter from the rim, it may well lie beyond.
# The fovea lies between these numbers of disc radii from the disc's centre.
NEAREST_FOVEA = 3.2
FARTHEST_FOVEA = 8.5


def find_fovea(maps: LandmarkMaps, disc: Disc | None) -> tuple[float, float] | None:
    """Take the centre of the strongest patch that lies at a possible distance from the disc."""
    frame = maps.frame
    points = frame.native_points()
    probability = maps.fovea
    if disc:
        from_disc = np.linalg.norm(points - disc.centre, axis=2) / disc.radius
        probability = probability * ((from_disc > NEAREST_FOVEA) & (from_disc < FARTHEST_FOVEA))
    probability = cv2.GaussianBlur(probability, (0, 0), 0.01 * frame.diameter)
    if probability.max() < FOVEA_PEAK:
        return None
    (patch,) = strongest_patches(probability, probability.max() / 2, most=1)
    row, col = np.average(points[patch], axis=0, weights=probability[patch])
    if frame.field.depth((row, col)) <= FOVEA_MARGIN * frame.field.diameter:
        return None
    return round(float(row), 1), round(float(col), 1)
