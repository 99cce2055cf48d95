"""The measures as a part of the table's row."""

from typing import Any

from napari_retina.analysis.result import Result
from napari_retina.analysis.results.stated_pixel_size import PixelSize
from napari_retina.measures.columns import MEASURES, with_both_units
from napari_retina.measures.measurement import Measurement
from napari_retina.measures.trunk_widths import PlacedEdges
from napari_retina.vessels.landmarks import Omission

COLUMNS = (
    "pixel_size_um",
    "pixel_size_from",
    *with_both_units(MEASURES),
    "widths_from",
    "left_out_count",
    "placed_width_count",
    "cautions",
    "reasons",
)


def figures(
    measurement: Measurement,
    pixel_size: PixelSize,
    left_out: tuple[Omission, ...],
    widths: str,
    placed_edges: tuple[PlacedEdges, ...],
) -> dict[str, Any]:
    reasons = [pixel_size.problem, measurement.reasons_in_words()]
    return {
        "pixel_size_um": pixel_size.micrometres,
        "pixel_size_from": pixel_size.source,
        **measurement.values,
        "widths_from": widths,
        "left_out_count": len(left_out),
        "placed_width_count": len(placed_edges),
        "cautions": "; ".join(measurement.cautions),
        "reasons": "; ".join(filter(None, reasons)),
    }


RESULT = Result("figures", figures, COLUMNS)
