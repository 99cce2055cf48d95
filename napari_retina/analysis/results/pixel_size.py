"""The pixel size that counts: the stated one or, on request, an estimate from the disc."""

from napari_retina.analysis.inputs import PixelSizes
from napari_retina.analysis.result import Result
from napari_retina.analysis.results.stated_pixel_size import PixelSize
from napari_retina.vessels.landmarks import Landmarks

DISC_DIAMETER_UM = 1800  # This is a convention. Real discs differ, and so does each estimate.
ESTIMATED = "disc estimate"


def pixel_size(
    stated_pixel_size: PixelSize, pixel_sizes: PixelSizes, landmarks: Landmarks
) -> PixelSize:
    if stated_pixel_size.source or not pixel_sizes.from_disc or landmarks.disc is None:
        return stated_pixel_size
    return PixelSize(DISC_DIAMETER_UM / (2 * landmarks.disc.radius), ESTIMATED)


RESULT = Result("pixel_size", pixel_size)
