"""A first look at a photograph: its landmarks, its scale, and which eye it shows.

The landmarks have a small network of their own, so they are there whichever model, or person, drew
the vessels, and fine-tuning cannot make it forget them.
"""

from dataclasses import replace

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from napari_retina.errors import RetinaError
from napari_retina.imaging.field import FieldOfView, find_field_of_view
from napari_retina.imaging.kind import with_dark_vessels
from napari_retina.io.images import PathLike, load_photograph
from napari_retina.models.catalog import LANDMARK_MODEL
from napari_retina.models.disc_search import find_disc
from napari_retina.models.fovea import FARTHEST_FOVEA, find_fovea
from napari_retina.models.framing import Centre, Eye, centred_on, which_eye
from napari_retina.models.landmark_maps import LandmarkMapper
from napari_retina.models.scale import eye_diameter
from napari_retina.vessels.landmarks import Landmarks


class Survey(BaseModel):
    """What a photograph shows of the eye, and at which scale.

    Attributes
    ----------
    landmarks : Landmarks
        The optic disc and the fovea.
    diameter : float
        The length in pixels that other lengths are shares of. For an ordinary photograph it is the
        diameter of the field of view. For a wide field or a crop it follows from the disc's size.
    eye : {"left", "right", ""}
        The eye, provided that the photograph is upright and not mirrored. It is empty if unsure.
    centred_on : {"disc", "macula", ""}
        The landmark in the middle of the field. It is empty if neither is there.
    """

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
    """Find a photograph's landmarks and scale, which eye it shows, and what it is centred on.

    Parameters
    ----------
    photograph : ndarray of shape (rows, cols, 3) or (rows, cols), or path
        An RGB or grey photograph, or its file.
    field : FieldOfView, optional
        The photograph's field of view, if it is already known. Otherwise it is found.
    model : path
        The file of a landmark model. The default is the shipped one.

    Returns
    -------
    Survey
        The landmarks, the diameter that sets the scale, the eye, and what is in the middle.

    Raises
    ------
    RetinaError
        If the photograph cannot be read or is blank, `field` is that of a photograph of another
        size, or the model cannot be loaded.

    Examples
    --------
    >>> from napari_retina.models.survey import survey
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> found = survey(PHOTOGRAPH)
    >>> found.eye, found.centred_on
    ('left', 'macula')
    """
    # This imports torch, which takes seconds, so it waits until it is needed.
    from napari_retina.models.model import resolve_models

    (landmark_model,) = resolve_models(model, "cpu")
    image = load_photograph(photograph)
    field = field or find_field_of_view(image)
    if field.shape != image.shape[:2]:
        raise RetinaError("the field of view belongs to a photograph of another size")
    image = with_dark_vessels(image, field)

    mapper = LandmarkMapper(landmark_model, image)
    maps = mapper.maps(field)
    found = find_disc(mapper, maps)
    disc = found.disc if found else None
    landmarks = Landmarks(disc=disc, fovea=find_fovea(maps, disc))
    scaled = replace(field, diameter=eye_diameter(field, landmarks))
    if disc and scaled.diameter != field.diameter:
        # The network knows a fovea only at about the usual size.
        maps = mapper.maps(scaled.around(disc.centre, (FARTHEST_FOVEA + 1) * disc.radius))
        landmarks = Landmarks(disc=disc, fovea=find_fovea(maps, disc))
    return Survey(
        landmarks=landmarks,
        diameter=scaled.diameter,
        eye=which_eye(landmarks, found.surroundings) if found else "",
        centred_on=centred_on(scaled, landmarks),
    )


def scaled_field(field: FieldOfView, surveyed: Survey) -> FieldOfView:
    """Give a field of view the diameter that follows the eye. Its outline stays."""
    return replace(field, diameter=surveyed.diameter)
