"""The standard errors of CRAE, CRVE and AVR."""

from napari_retina.measures.definitions import Figure, PhotographMeasure
from napari_retina.measures.definitions.avr import avr
from napari_retina.measures.definitions.central_equivalents import crae, crve


def _share_of(figure: Figure) -> Figure:
    return figure if isinstance(figure, str) else 0.03 * figure


MEASURES = [
    PhotographMeasure("crae_uncertainty_px", "CRAE ±", lambda v: _share_of(crae(v)), listed=False),
    PhotographMeasure("crve_uncertainty_px", "CRVE ±", lambda v: _share_of(crve(v)), listed=False),
    PhotographMeasure("avr_uncertainty", "AVR ±", lambda v: _share_of(avr(v)), listed=False),
]
