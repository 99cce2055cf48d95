"""CRAE and CRVE, the central retinal artery and vein equivalents (Knudtson et al. 2003)."""

import math
from collections.abc import Sequence

from napari_retina.measures.choosing import FEWEST_TRUNKS
from napari_retina.measures.definitions import Figure, PhotographMeasure
from napari_retina.measures.trunk_widths import Trunk
from napari_retina.measures.vasculature import Vasculature

EQUIVALENTS = {"artery": "crae", "vein": "crve"}
BRANCHING_COEFFICIENTS = {"artery": 0.88, "vein": 0.95}


def crae(vasculature: Vasculature) -> Figure:
    """Estimate the central retinal artery's width from the widest arteries in zone B."""
    return _equivalent(vasculature, "artery")


def crve(vasculature: Vasculature) -> Figure:
    """Estimate the central retinal vein's width from the widest veins in zone B."""
    return _equivalent(vasculature, "vein")


def _equivalent(vasculature: Vasculature, vessel_type: str) -> Figure:
    if reason := vasculature.why_unmeasurable(vessel_type, "zone_b"):
        return reason
    return equivalent_of(vasculature.trunks[vessel_type], vessel_type)


def equivalent_of(trunks: Sequence[Trunk], vessel_type: str) -> Figure:
    """Combine the chosen trunks of one type, if there are enough of them."""
    widths = [trunk.width for trunk in trunks]
    if len(widths) < FEWEST_TRUNKS:
        return f"zone B has fewer than {FEWEST_TRUNKS} {vessel_type} trunks with a clear width"
    return combine_widths(widths, BRANCHING_COEFFICIENTS[vessel_type])


def combine_widths(widths: Sequence[float], coefficient: float) -> float:
    """Pair the widest with the narrowest, carry an odd one over, and repeat until one is left."""
    remaining = sorted(widths)
    while len(remaining) > 1:
        parents = []
        while len(remaining) > 1:
            narrowest = remaining.pop(0)
            widest = remaining.pop()
            parents.append(coefficient * math.hypot(narrowest, widest))
        remaining = sorted(parents + remaining)
    return remaining[0]


MEASURES = [
    PhotographMeasure(
        "crae_px",
        "CRAE",
        crae,
        listed=False,
        meaning="Knudtson's central retinal artery equivalent of the six widest in zone B.",
    ),
    PhotographMeasure(
        "crve_px",
        "CRVE",
        crve,
        listed=False,
        meaning="Knudtson's central retinal vein equivalent of the six widest in zone B.",
    ),
]
