"""AVR, the arteriole-to-venule ratio."""

from napari_retina.measures.definitions import Figure, PhotographMeasure
from napari_retina.measures.definitions.central_equivalents import crae, crve, equivalent_of
from napari_retina.measures.trunk_widths import Trunk
from napari_retina.measures.vasculature import Vasculature


def avr(vasculature: Vasculature) -> Figure:
    """Divide CRAE by CRVE, or pass on the reason why one of them is missing."""
    return _ratio(crae(vasculature), crve(vasculature))


def avr_of(trunks: dict[str, list[Trunk]]) -> Figure:
    """Give the AVR that another choice of trunks would have."""
    artery = equivalent_of(trunks["artery"], "artery")
    vein = equivalent_of(trunks["vein"], "vein")
    return _ratio(artery, vein)


def _ratio(artery: Figure, vein: Figure) -> Figure:
    if isinstance(artery, str):
        return artery
    if isinstance(vein, str):
        return vein
    return artery / vein


MEASURES = [
    PhotographMeasure(
        "avr", "AVR", avr, listed=False, meaning="The arteriole-to-venule ratio, CRAE / CRVE."
    )
]
