"""Whether the photograph is good enough for its figures to hold."""

import numpy as np

from napari_retina.analysis.result import Result
from napari_retina.imaging.field import FieldOfView
from napari_retina.imaging.quality import Quality, grade_quality
from napari_retina.models.survey import Survey


def quality(photograph: np.ndarray, field: FieldOfView, survey: Survey) -> Quality:
    disc = survey.landmarks.disc
    return grade_quality(photograph, field, (*disc.centre, disc.radius) if disc else None)


RESULT = Result("quality", quality)
