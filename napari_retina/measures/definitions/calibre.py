"""The median width of the vessels."""

import numpy as np

from napari_retina.measures.definitions import Figure, ZoneMeasure
from napari_retina.measures.vasculature import ZoneVessels
from napari_retina.measures.zones import Run


def median_calibre(runs: list[Run]) -> Figure:
    """Take the median of the runs' mean widths, in which each cross-section counts once."""
    widths = []
    for run in runs:
        measured = run.widths[~np.isnan(run.widths)]
        if len(measured):
            widths.append(np.full(len(measured), measured.mean()))
    if not widths:
        return "no width can be read off the disc"
    return float(np.median(np.concatenate(widths)))


def _in_zone(vessels: ZoneVessels) -> Figure:
    return median_calibre(vessels.runs)


MEASURES = [
    ZoneMeasure(
        "calibre_px",
        "Median calibre",
        _in_zone,
        meaning="The median, along all centrelines, of each segment's mean width.",
    )
]
