"""How much of each ring around the disc is in the field of view."""

from functools import partial

from napari_retina.measures.definitions import Figure, PhotographMeasure
from napari_retina.measures.vasculature import NO_DISC, Vasculature


def visible_share(zone: str, vasculature: Vasculature) -> Figure:
    """Give the share of a ring's area that shows retina."""
    if vasculature.landmarks.disc is None:
        return NO_DISC
    if zone not in vasculature.zones:
        return 0.0
    return float(vasculature.zones[zone].visible_share)


MEASURES = [
    PhotographMeasure(
        "zone_b_visible_share",
        "Zone B in view",
        partial(visible_share, "zone_b"),
        meaning="How much of zone B lies in the field of view.",
    ),
    PhotographMeasure(
        "zone_c_visible_share",
        "Zone C in view",
        partial(visible_share, "zone_c"),
        meaning="How much of zone C lies in the field of view.",
    ),
]
