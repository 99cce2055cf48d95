"""One row of the table of segments."""

from napari_retina.measures.centrelines import Centreline
from napari_retina.measures.definitions.calibre import median_calibre
from napari_retina.measures.definitions.tortuosity_density import mean_tortuosity_density
from napari_retina.measures.tortuosity import arc_over_chord, mean_tortuosity
from napari_retina.measures.zones import RINGS, Zone


def measure_segment(
    centreline: Centreline, zones: dict[str, Zone], diameter: float
) -> tuple[dict[str, object], str]:
    """Give a segment's position and figures by column, and the reasons for any that are None."""
    middle = centreline.points[len(centreline.points) // 2]
    rings = [
        name for name in RINGS if name in zones and zones[name].contains(centreline.points).any()
    ]
    columns: dict[str, object] = {
        "x": float(middle.imag),
        "y": float(middle.real),
        "zones": " ".join(rings),
        "length_px": float(centreline.length),
    }

    runs = zones["field"].runs_of(centreline)
    lines = [run.points for run in runs]
    figures = {
        "calibre_px": median_calibre(runs),
        "arc_chord_ratio": mean_tortuosity(arc_over_chord, lines, diameter),
        "tortuosity_density_per_px": mean_tortuosity_density(lines, diameter),
    }
    reasons = []
    for name, figure in figures.items():
        columns[name] = None if isinstance(figure, str) else figure
        if isinstance(figure, str) and figure not in reasons:
            reasons.append(figure)
    return columns, "; ".join(reasons)
