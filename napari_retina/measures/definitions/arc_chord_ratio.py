"""Tortuosity as a centreline's length over the distance between its ends."""

from napari_retina.measures.definitions import Figure, ZoneMeasure
from napari_retina.measures.tortuosity import arc_over_chord, mean_tortuosity
from napari_retina.measures.vasculature import ZoneVessels


def arc_chord_ratio(vessels: ZoneVessels) -> Figure:
    """Divide the sum of the runs' arc lengths by the sum of their chords."""
    lines = [run.points for run in vessels.runs]
    return mean_tortuosity(arc_over_chord, lines, vessels.diameter)


MEASURES = [
    ZoneMeasure(
        "arc_chord_ratio",
        "Arc/chord",
        arc_chord_ratio,
        meaning="The sum of the segments' lengths over the sum of their chords.",
    )
]
