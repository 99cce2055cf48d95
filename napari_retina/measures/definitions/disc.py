"""The centre and the radius of the optic disc."""

from napari_retina.measures.definitions import Figure, PhotographMeasure
from napari_retina.measures.vasculature import NO_DISC, Vasculature


def disc_x(vasculature: Vasculature) -> Figure:
    """Give the column of the disc's centre."""
    disc = vasculature.landmarks.disc
    return disc.centre[1] if disc else NO_DISC


def disc_y(vasculature: Vasculature) -> Figure:
    """Give the row of the disc's centre."""
    disc = vasculature.landmarks.disc
    return disc.centre[0] if disc else NO_DISC


def disc_radius(vasculature: Vasculature) -> Figure:
    """Give the disc's radius."""
    disc = vasculature.landmarks.disc
    return disc.radius if disc else NO_DISC


MEASURES = [
    PhotographMeasure(
        "disc_x",
        "Disc x",
        disc_x,
        listed=False,
        meaning="The column of the disc's centre, in pixels from the left.",
    ),
    PhotographMeasure(
        "disc_y",
        "Disc y",
        disc_y,
        listed=False,
        meaning="The row of the disc's centre, in pixels from the top.",
    ),
    PhotographMeasure(
        "disc_radius_px",
        "Disc radius",
        disc_radius,
        listed=False,
        meaning="The radius of the optic disc.",
    ),
]
