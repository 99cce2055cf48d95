"""What the table says about the photograph itself, whatever its labels."""

from typing import Any

from napari_retina.analysis.result import Result
from napari_retina.imaging.quality import Quality
from napari_retina.models.survey import Survey

COLUMNS = (
    "quality",
    "quality_score",
    "quality_cause",
    "eye",
    "eye_in_picture",
    "centred_on",
    "field_diameter",
)


def description(quality: Quality, survey: Survey, dicom_eye: str) -> dict[str, Any]:
    return {
        "quality": quality.grade,
        "quality_score": quality.score,
        "quality_cause": quality.cause,
        "eye": dicom_eye or survey.eye,
        "eye_in_picture": survey.eye,
        # The fovea is often misplaced in a poor photograph.
        "centred_on": "" if quality.grade == "reject" else survey.centred_on,
        "field_diameter": survey.diameter,
    }


RESULT = Result("description", description, COLUMNS)
