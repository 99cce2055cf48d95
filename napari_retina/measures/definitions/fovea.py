"""The position of the fovea."""

from napari_retina.measures.definitions import Figure, PhotographMeasure
from napari_retina.measures.vasculature import Vasculature

NO_FOVEA = "no fovea is in view"


def fovea_x(vasculature: Vasculature) -> Figure:
    """Give the fovea's column."""
    fovea = vasculature.landmarks.fovea
    return fovea[1] if fovea else NO_FOVEA


def fovea_y(vasculature: Vasculature) -> Figure:
    """Give the fovea's row."""
    fovea = vasculature.landmarks.fovea
    return fovea[0] if fovea else NO_FOVEA


MEASURES = [
    PhotographMeasure(
        "fovea_x",
        "Fovea x",
        fovea_x,
        listed=False,
        meaning="The fovea's column, in pixels from the left.",
    ),
    PhotographMeasure(
        "fovea_y",
        "Fovea y",
        fovea_y,
        listed=False,
        meaning="The fovea's row, in pixels from the top.",
    ),
]
