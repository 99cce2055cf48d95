"""The disc and the fovea, as the network finds them."""

import numpy as np

from napari_retina.analysis.result import Result
from napari_retina.imaging.field import FieldOfView
from napari_retina.models.landmarks import find_landmarks
from napari_retina.vessels.landmarks import Landmarks


def found_landmarks(photograph: np.ndarray, field: FieldOfView) -> Landmarks:
    return find_landmarks(photograph, field)


RESULT = Result("found_landmarks", found_landmarks)
