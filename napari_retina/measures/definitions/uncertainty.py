"""The standard errors of CRAE, CRVE and AVR: how far they scatter between photographs of one eye.

Each is built from what this photograph shows. The constants were fitted to pairs of photographs
from a clinic, and `benchmarks/repeats.py` checks them.
"""

import math

import numpy as np

from napari_retina.measures.definitions import Figure, PhotographMeasure
from napari_retina.measures.definitions.avr import avr
from napari_retina.measures.definitions.central_equivalents import crae, crve
from napari_retina.measures.vasculature import Vasculature

LEAST_ERROR = 0.01  # This share of an equivalent is left even in a perfect photograph.
BLUR_ERROR = 2.0  # The error from blur is this times the square of blur over width.

# Another photograph may show a trunk more or less. These errors are shares of one trunk's effect.
SHORT_TRUNK_ERROR = 0.3
OUT_OF_VIEW_ERROR = 0.2
# Between these lengths in disc radii, a trunk goes from doubtful to sure.
DOUBTFUL_LENGTHS = (0.15, 0.5)


def crae_uncertainty(vasculature: Vasculature) -> Figure:
    """Estimate the standard error of CRAE, in pixels."""
    return _in_pixels(crae(vasculature), vasculature, "artery")


def crve_uncertainty(vasculature: Vasculature) -> Figure:
    """Estimate the standard error of CRVE, in pixels."""
    return _in_pixels(crve(vasculature), vasculature, "vein")


def avr_uncertainty(vasculature: Vasculature) -> Figure:
    """Estimate the standard error of AVR."""
    ratio = avr(vasculature)
    if isinstance(ratio, str):
        return ratio
    # Blur widens arteries and veins alike, so only the difference of its effects is left.
    blur = _blur_error(vasculature, "artery") - _blur_error(vasculature, "vein")
    arteries = _trunk_error(vasculature, "artery")
    veins = _trunk_error(vasculature, "vein")
    return ratio * math.hypot(arteries, veins, blur)


def _in_pixels(equivalent: Figure, vasculature: Vasculature, vessel_type: str) -> Figure:
    if isinstance(equivalent, str):
        return equivalent
    trunks = _trunk_error(vasculature, vessel_type)
    blur = _blur_error(vasculature, vessel_type)
    return equivalent * math.hypot(trunks, blur)


def _trunk_error(vasculature: Vasculature, vessel_type: str) -> float:
    """Estimate an equivalent's relative error from its trunks' widths and from their choice."""
    trunks = vasculature.trunks[vessel_type]
    zone = vasculature.zones["zone_b"]
    widths = np.array([trunk.width for trunk in trunks])
    errors = np.array([trunk.error for trunk in trunks])
    lengths = np.array([sum(piece.length for piece in trunk.pieces) for trunk in trunks])

    # An equivalent is nearly the root of a sum of squares. So a width counts by its share of that
    # sum, and a trunk that comes or goes moves it by half that share.
    shares = widths**2 / (widths**2).sum()
    from_widths = ((shares * errors / widths) ** 2).sum()
    doubts = np.interp(lengths / (zone.outer - zone.inner), DOUBTFUL_LENGTHS, (1, 0))
    chances = SHORT_TRUNK_ERROR**2 * doubts + OUT_OF_VIEW_ERROR**2 * (1 - zone.visible_share)
    from_choice = (chances * (shares / 2) ** 2).sum()
    return math.sqrt(from_widths + from_choice + LEAST_ERROR**2)


def _blur_error(vasculature: Vasculature, vessel_type: str) -> float:
    """Estimate an equivalent's relative error from blur, which is never undone entirely."""
    blur = vasculature.blur or 0
    mean_square = np.mean([trunk.width**2 for trunk in vasculature.trunks[vessel_type]])
    return float(BLUR_ERROR * blur**2 / mean_square)


MEASURES = [
    PhotographMeasure(
        "crae_uncertainty_px",
        "Uncertainty of CRAE",
        crae_uncertainty,
        listed=False,
        meaning="One standard error of CRAE.",
    ),
    PhotographMeasure(
        "crve_uncertainty_px",
        "Uncertainty of CRVE",
        crve_uncertainty,
        listed=False,
        meaning="One standard error of CRVE.",
    ),
    PhotographMeasure(
        "avr_uncertainty",
        "Uncertainty of AVR",
        avr_uncertainty,
        listed=False,
        meaning="One standard error of AVR.",
    ),
]
