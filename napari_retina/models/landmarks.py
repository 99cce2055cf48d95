"""Finding the optic disc and the fovea."""

import numpy as np

from napari_retina.imaging.field import FieldOfView
from napari_retina.io.images import PathLike
from napari_retina.models.catalog import LANDMARK_MODEL
from napari_retina.models.survey import survey
from napari_retina.vessels.landmarks import Landmarks


def find_landmarks(
    photograph: np.ndarray | PathLike,
    field: FieldOfView | None = None,
    model: PathLike = LANDMARK_MODEL,
) -> Landmarks:
    """Find the optic disc and the fovea in a fundus photograph.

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
    Landmarks
        `disc` is a circle with a `centre` and a `radius`, and `fovea` is a point. Points are
        (row, column), and all is in the photograph's pixels. Either is None if it is not found.

    Raises
    ------
    RetinaError
        If the photograph cannot be read or is blank, or the model cannot be loaded.

    Examples
    --------
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> landmarks = retina.find_landmarks(PHOTOGRAPH)
    >>> 70 < landmarks.disc.radius < 120
    True
    >>> landmarks.disc.centre[1] < landmarks.fovea[1]  # The disc is left of the fovea.
    True
    """
    return survey(photograph, field, model).landmarks
