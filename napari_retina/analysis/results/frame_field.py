"""The field of view as the camera frames it, with its own diameter."""

from napari_retina.analysis.result import Result
from napari_retina.imaging.field import find_field_of_view

RESULT = Result("frame_field", find_field_of_view, is_cached=False)
