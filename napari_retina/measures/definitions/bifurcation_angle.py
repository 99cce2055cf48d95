"""The angle at which the vessels divide."""

import math

import numpy as np

from napari_retina.measures.definitions import Figure, ZoneMeasure
from napari_retina.measures.vasculature import ZoneVessels


def bifurcation_angle(vessels: ZoneVessels) -> Figure:
    """Take the median angle between the two daughters, over the bifurcations that have one."""
    angles = [fork.degrees for fork in vessels.bifurcations if not math.isnan(fork.degrees)]
    if not angles:
        return "no clear bifurcation"
    return float(np.median(angles))


MEASURES = [
    ZoneMeasure(
        "bifurcation_angle_deg",
        "Bifurcation angle",
        bifurcation_angle,
        meaning="The median angle between two daughter vessels.",
    )
]
