"""The table of measures, from which the CSV columns, the panel and the report are made."""

from importlib import import_module

from napari_retina.measures.definitions import PhotographMeasure, ZoneMeasure

# Each is a module in `definitions`. Measures of one kind appear everywhere in this order.
MODULES = (
    "disc",
    "fovea",
    "central_equivalents",
    "avr",
    "uncertainty",
    "vessel_counts",
    "visible_share",
    "untyped_share",
    "calibre",
    "arc_chord_ratio",
    "tortuosity_density",
    "vessel_density",
    "fractal_dimension",
    "bifurcation_count",
    "bifurcation_angle",
)

_DECLARED = [
    measure
    for name in MODULES
    for measure in import_module(f"napari_retina.measures.definitions.{name}").MEASURES
]
PHOTOGRAPH_MEASURES = [measure for measure in _DECLARED if isinstance(measure, PhotographMeasure)]
ZONE_MEASURES = [measure for measure in _DECLARED if isinstance(measure, ZoneMeasure)]
