"""The columns of the two tables, and their twins in micrometres."""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import TypeVar

from napari_retina.measures.table import PHOTOGRAPH_MEASURES, ZONE_MEASURES
from napari_retina.measures.vasculature import GROUPS
from napari_retina.measures.zones import ZONES

T = TypeVar("T")

_PHOTOGRAPH_COLUMNS = tuple(measure.name for measure in PHOTOGRAPH_MEASURES)
_ZONE_COLUMNS = tuple(
    measure.column(vessel_type, zone)
    for vessel_type, zone, measure in product(GROUPS, ZONES, ZONE_MEASURES)
)
MEASURES = _PHOTOGRAPH_COLUMNS + _ZONE_COLUMNS

SEGMENT_MEASURES = (
    "segment",
    "type",
    "x",
    "y",
    "zones",
    "length_px",
    "calibre_px",
    "arc_chord_ratio",
    "tortuosity_density_per_px",
    "used_in",
    "left_out",
    "reasons",
)


def micrometre_twin(name: str) -> str | None:
    """Name the column in micrometres that goes with one in pixels. Others have none."""
    if not name.endswith("_px"):
        return None
    return name.removesuffix("_px") + "_um"


def with_both_units(names: Iterable[str]) -> list[str]:
    """List the columns, each one in pixels followed by its twin in micrometres."""
    columns = []
    for name in names:
        columns.append(name)
        if twin := micrometre_twin(name):
            columns.append(twin)
    return columns


def with_micrometres(
    values: Mapping[str, T], pixel_size_um: float | None
) -> dict[str, T | float | None]:
    """Follow each value in pixels with its twin, which is None without a pixel size."""
    both: dict[str, T | float | None] = {}
    for name, value in values.items():
        both[name] = value
        twin = micrometre_twin(name)
        if twin is None:
            continue
        if not pixel_size_um or not isinstance(value, float | int):
            both[twin] = None
        elif name.endswith("_per_px"):
            both[twin] = value / pixel_size_um
        else:
            both[twin] = value * pixel_size_um
    return both
