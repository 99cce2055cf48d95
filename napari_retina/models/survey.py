"""A first look at a photograph: its landmarks, its scale, and which eye it shows."""

import math
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from napari_retina.imaging.field import FieldOfView, find_field_of_view
from napari_retina.io.images import PathLike, load_photograph
from napari_retina.models.catalog import LANDMARK_MODEL
from napari_retina.models.landmarks import find_landmarks
from napari_retina.vessels.landmarks import Landmarks

Eye = Literal["left", "right", ""]
Centre = Literal["disc", "macula", ""]


class Survey(BaseModel):
    """What a photograph shows of the eye, and at which scale."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    landmarks: Landmarks
    diameter: float = Field(gt=0)
    eye: Eye = ""
    centred_on: Centre = ""


def survey(
    photograph: np.ndarray | PathLike,
    field: FieldOfView | None = None,
    model: PathLike = LANDMARK_MODEL,
) -> Survey:
    """Find a photograph's landmarks and scale, which eye it shows, and what it is centred on."""
    image = load_photograph(photograph)
    field = field or find_field_of_view(image)
    landmarks = find_landmarks(image, field, model)
    disc, fovea = landmarks.disc, landmarks.fovea
    if disc is None or fovea is None:
        return Survey(landmarks=landmarks, diameter=field.diameter)
    middle = field.outline.mean(axis=0)
    is_disc_centred = math.dist(disc.centre, middle) < math.dist(fovea, middle)
    return Survey(
        landmarks=landmarks,
        diameter=field.diameter,
        eye="right" if disc.centre[1] > fovea[1] else "left",
        centred_on="disc" if is_disc_centred else "macula",
    )


def scaled_field(field: FieldOfView, surveyed: Survey) -> FieldOfView:
    """Give a field of view the diameter that follows the eye. Its outline stays."""
    return replace(field, diameter=surveyed.diameter)
