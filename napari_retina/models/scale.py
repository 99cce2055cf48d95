"""A photograph's scale, taken from the eye where the frame would mislead."""

import cv2
import numpy as np

from napari_retina.imaging.field import FieldOfView
from napari_retina.vessels.landmarks import Disc

# These are a disc's radius as a share of the field's diameter. Cameras of 30 to 60 degrees give
# 0.055 to 0.13. Discs differ between people, so within that range the frame is the better guide.
USUAL_DISC = 0.075
SMALLEST_ORDINARY_DISC = 0.047
LARGEST_ORDINARY_DISC = 0.15
# A crop's frame deserves less trust, because it may have been cut to any size.
LARGEST_DISC_IN_A_CROP = 0.1
MOST_FILL_OF_A_CROP = 0.7  # A crop fills at most this share of its circle; a square fills 0.64.


def is_ordinary(field: FieldOfView, disc: Disc) -> bool:
    """Tell whether a disc has about the size that ordinary cameras give it."""
    largest = LARGEST_DISC_IN_A_CROP if _is_crop(field) else LARGEST_ORDINARY_DISC
    return SMALLEST_ORDINARY_DISC <= disc.radius / field.diameter <= largest


def eye_diameter(field: FieldOfView, disc: Disc | None) -> float:
    """Give the diameter, in this photograph's pixels, of an ordinary camera's field."""
    if disc is None or is_ordinary(field, disc):
        return field.diameter
    return round(disc.radius / USUAL_DISC, 1)


def _is_crop(field: FieldOfView) -> bool:
    area = cv2.contourArea(field.outline.astype(np.float32))
    return area < MOST_FILL_OF_A_CROP * np.pi * (field.diameter / 2) ** 2
