"""How many vessels CRAE and CRVE rest on."""

from napari_retina.measures.definitions import Figure, PhotographMeasure
from napari_retina.measures.vasculature import Vasculature


def artery_count(vasculature: Vasculature) -> Figure:
    """Count the arteries that go into CRAE."""
    return len(vasculature.trunks["artery"])


def vein_count(vasculature: Vasculature) -> Figure:
    """Count the veins that go into CRVE."""
    return len(vasculature.trunks["vein"])


MEASURES = [
    PhotographMeasure(
        "crae_vessel_count",
        "Arteries in CRAE",
        artery_count,
        listed=False,
        meaning="How many arteries went into CRAE.",
    ),
    PhotographMeasure(
        "crve_vessel_count",
        "Veins in CRVE",
        vein_count,
        listed=False,
        meaning="How many veins went into CRVE.",
    ),
]
