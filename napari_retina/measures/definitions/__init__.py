"""One module for each measure, which declares it in a list called `MEASURES`.

A measure's name ends in its unit: `_px`, `_per_px`, `_deg`, `_share` or `_count`, or in none of
these if it is a pure number. The ending decides how the figure is shown, and a measure in pixels
gets a twin in micrometres.
"""

from collections.abc import Callable
from dataclasses import dataclass

from napari_retina.measures.vasculature import Vasculature, ZoneVessels

# A measure gives a number, or else the reason why there is none.
Figure = float | int | str


@dataclass(frozen=True)
class PhotographMeasure:
    """A measure with one figure for the whole photograph. Its name is its column."""

    name: str
    title: str
    compute: Callable[[Vasculature], Figure]
    listed: bool = True  # This is False if the headline or the drawing already shows it.
    meaning: str = ""  # This is for the data dictionary.


@dataclass(frozen=True)
class ZoneMeasure:
    """A measure with a figure for each type of vessel in each zone.

    `compute` is only called for a type that is labelled, in a zone that is in view.
    """

    name: str
    title: str
    compute: Callable[[ZoneVessels], Figure]
    meaning: str = ""  # This is for the data dictionary.

    def column(self, vessel_type: str, zone: str) -> str:
        """Name the column of one type in one zone, such as `vein_zone_b_calibre_px`."""
        return f"{vessel_type}_{zone}_{self.name}"
