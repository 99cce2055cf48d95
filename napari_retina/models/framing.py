"""Which eye an upright photograph shows, and what it is centred on."""

import math
from typing import Literal

import numpy as np

from napari_retina.imaging.field import FieldOfView
from napari_retina.models.disc_surroundings import Surroundings
from napari_retina.vessels.landmarks import Landmarks

Eye = Literal["left", "right", ""]
Centre = Literal["disc", "macula", ""]

CLEAR_LEAD = 0.12  # A half of the disc that is brighter by this log ratio is the temporal one.
STEEPEST_FOVEA = math.radians(45)  # A fovea that is further above or below the disc gives no side.

CENTRAL = 0.25  # A central landmark is within this share of the eye's diameter from the middle.


def which_eye(landmarks: Landmarks, surroundings: Surroundings) -> Eye:
    """Tell the eye from the side on which the macula lies. In a left eye it is right of the disc.

    The fovea is often out of view in a disc-centred photograph, so the disc's paler side counts
    too. If the two signs disagree, there is no answer.
    """
    sides: set[Eye] = set()
    lead = surroundings.brightness_lead()
    if abs(lead) > CLEAR_LEAD:
        sides.add("left" if lead > 0 else "right")
    if landmarks.disc and landmarks.fovea:
        down, right = np.subtract(landmarks.fovea, landmarks.disc.centre)
        if math.atan2(abs(down), abs(right)) > STEEPEST_FOVEA:
            return ""
        sides.add("left" if right > 0 else "right")
    return sides.pop() if len(sides) == 1 else ""


def centred_on(field: FieldOfView, landmarks: Landmarks) -> Centre:
    """Name the landmark that is nearest to the middle of the field, if it is near enough."""
    middle = (field.outline.min(axis=0) + field.outline.max(axis=0)) / 2
    to_disc = math.dist(landmarks.disc.centre, middle) if landmarks.disc else math.inf
    to_fovea = math.dist(landmarks.fovea, middle) if landmarks.fovea else math.inf
    if min(to_disc, to_fovea) > CENTRAL * field.diameter:
        return ""
    return "disc" if to_disc < to_fovea else "macula"
