"""How much of the retina the vessels cover."""

import numpy as np

from napari_retina.measures.definitions import Figure, ZoneMeasure
from napari_retina.measures.vasculature import ZoneVessels


def vessel_density(vessels: ZoneVessels) -> Figure:
    """Divide the vessels' area by the area of the zone that is in view."""
    return np.count_nonzero(vessels.mask) / np.count_nonzero(vessels.zone.mask)


MEASURES = [
    ZoneMeasure(
        "density_share",
        "Vessel density",
        vessel_density,
        meaning="Vessel area over the area of visible retina.",
    )
]
