"""The field of view at the eye's scale, which differs from the frame's in wide fields and crops."""

from napari_retina.analysis.result import Result
from napari_retina.imaging.field import FieldOfView
from napari_retina.models.survey import Survey, scaled_field


def field(frame_field: FieldOfView, survey: Survey) -> FieldOfView:
    return scaled_field(frame_field, survey)


RESULT = Result("field", field, is_cached=False)
