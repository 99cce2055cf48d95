"""A photograph's scale, taken from the eye where the frame would mislead."""

import math

import cv2
import numpy as np

from napari_retina.imaging.field import FieldOfView
from napari_retina.vessels.landmarks import Disc, Landmarks

# These are a disc's radius as a share of the field's diameter. Ordinary cameras give about 0.05 to
# 0.13. Discs differ between people, so within that range the frame is the better guide.
USUAL_DISC = 0.075
SMALLEST_ORDINARY_DISC = 0.046
LARGEST_ORDINARY_DISC = 0.15
# A smaller disc may just be a small one. The fovea tells, as a wide field brings it near the disc.
SMALL_DISC = 0.038
NEAREST_ORDINARY_FOVEA = 0.24
# A crop's frame deserves less trust, because it may have been cut to any size.
LARGEST_DISC_IN_A_CROP = 0.1
MOST_FILL_OF_A_CROP = 0.7  # A crop fills at most this share of its circle; a square fills 0.64.


def is_ordinary(field: FieldOfView, disc: Disc) -> bool:
    """Tell whether a disc has about the size that ordinary cameras give it."""
    largest = LARGEST_DISC_IN_A_CROP if _is_crop(field) else LARGEST_ORDINARY_DISC
    return SMALLEST_ORDINARY_DISC <= disc.radius / field.diameter <= largest


def eye_diameter(field: FieldOfView, landmarks: Landmarks) -> float:
    """Give the diameter, in this photograph's pixels, of an ordinary camera's field."""
    disc = landmarks.disc
    if disc is None or is_ordinary(field, disc) or _is_only_a_small_disc(field, landmarks):
        return field.diameter
    return round(disc.radius / USUAL_DISC, 1)


def _is_only_a_small_disc(field: FieldOfView, landmarks: Landmarks) -> bool:
    if landmarks.disc is None or landmarks.fovea is None:
        return False
    radius = landmarks.disc.radius / field.diameter
    to_fovea = math.dist(landmarks.disc.centre, landmarks.fovea) / field.diameter
    return SMALL_DISC <= radius < SMALLEST_ORDINARY_DISC and to_fovea >= NEAREST_ORDINARY_FOVEA


def _is_crop(field: FieldOfView) -> bool:
    area = cv2.contourArea(field.outline.astype(np.float32))
    return area < MOST_FILL_OF_A_CROP * np.pi * (field.diameter / 2) ** 2
