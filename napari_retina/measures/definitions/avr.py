"""AVR, the arteriole-to-venule ratio."""

from napari_retina.measures.definitions import Figure, PhotographMeasure
from napari_retina.measures.definitions.central_equivalents import crae, crve
from napari_retina.measures.vasculature import Vasculature


def avr(vasculature: Vasculature) -> Figure:
    """Divide CRAE by CRVE, or pass on the reason why one of them is missing."""
    artery = crae(vasculature)
    if isinstance(artery, str):
        return artery
    vein = crve(vasculature)
    if isinstance(vein, str):
        return vein
    return artery / vein


MEASURES = [PhotographMeasure("avr", "AVR", avr, listed=False)]
