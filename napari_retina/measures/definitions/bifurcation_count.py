"""How often the vessels divide."""

from napari_retina.measures.definitions import Figure, ZoneMeasure
from napari_retina.measures.vasculature import ZoneVessels


def bifurcation_count(vessels: ZoneVessels) -> Figure:
    """Count the bifurcations in the zone."""
    return len(vessels.bifurcations)


MEASURES = [
    ZoneMeasure(
        "bifurcation_count",
        "Bifurcations",
        bifurcation_count,
        meaning="How often a vessel divides.",
    )
]
