"""How large a pixel is on the retina."""

from typing import NamedTuple

from napari_retina.analysis.inputs import PixelSizes
from napari_retina.analysis.result import Result
from napari_retina.errors import RetinaError
from napari_retina.imaging.field import FieldOfView
from napari_retina.io.pixel_sizes import check_pixel_size

REFUSED = "refused"


class PixelSize(NamedTuple):
    micrometres: float | None = None
    source: str = ""  # This is "table", "DICOM", "setting" or REFUSED.
    problem: str = ""  # This says why a size was refused.


def pixel_size(pixel_sizes: PixelSizes, field: FieldOfView) -> PixelSize:
    """A table comes before the file's own DICOM header, and that before a setting."""
    for source, size in zip(("table", "DICOM", "setting"), pixel_sizes, strict=True):
        if size is not None:
            try:
                return PixelSize(check_pixel_size(size, field.diameter), source)
            except RetinaError as error:
                return PixelSize(None, REFUSED, f"from the {source}, {error}")
    return PixelSize()


RESULT = Result("pixel_size", pixel_size)
