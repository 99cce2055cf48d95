"""How large a pixel is on the retina, by a table, a DICOM header or a setting."""

from typing import NamedTuple

from napari_retina.analysis.inputs import PixelSizes
from napari_retina.analysis.result import Result
from napari_retina.errors import RetinaError
from napari_retina.imaging.field import FieldOfView
from napari_retina.io.pixel_sizes import check_pixel_size

REFUSED = "refused"


class PixelSize(NamedTuple):
    micrometres: float | None = None
    source: str = ""  # This is "table", "DICOM", "setting", "disc estimate" or REFUSED.
    problem: str = ""  # This says why a size was refused.


def stated_pixel_size(pixel_sizes: PixelSizes, frame_field: FieldOfView) -> PixelSize:
    """A table comes before the file's own DICOM header, and that before a setting."""
    stated = {
        "table": pixel_sizes.table,
        "DICOM": pixel_sizes.dicom,
        "setting": pixel_sizes.setting,
    }
    for source, size in stated.items():
        if size is not None:
            try:
                return PixelSize(check_pixel_size(size, frame_field.diameter), source)
            except RetinaError as error:
                return PixelSize(None, REFUSED, f"from the {source}, {error}")
    return PixelSize()


RESULT = Result("stated_pixel_size", stated_pixel_size)
