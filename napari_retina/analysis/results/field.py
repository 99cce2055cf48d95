"""The field of view."""

from napari_retina.analysis.result import Result
from napari_retina.imaging.field import find_field_of_view

RESULT = Result("field", find_field_of_view, is_cached=False)
