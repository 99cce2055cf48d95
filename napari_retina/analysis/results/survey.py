"""The disc, the fovea, the scale and the eye, as they are found in the photograph."""

import numpy as np

from napari_retina.analysis.result import Result
from napari_retina.imaging.field import FieldOfView
from napari_retina.models.survey import Survey, survey


def surveyed(photograph: np.ndarray, frame_field: FieldOfView) -> Survey:
    return survey(photograph, frame_field)


RESULT = Result("survey", surveyed)
