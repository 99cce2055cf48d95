"""Where the photograph shows a vessel's edges. Lengths are in the photograph's pixels.

The widths are those that the measures read, less the outermost part of the blood column, which is
too thin to be seen and which no labeller draws.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from napari_retina.editing.evidence import Evidence
from napari_retina.measures.widths import (
    TYPICAL_REFLEX,
    SectionReadings,
    Sections,
    read_sections,
)
from napari_retina.vessels.classes import CLASS_NAMES

# The labellers of DRIVE and HRF draw this share of the blood column, less so many frame pixels.
VISIBLE_SHARE = 0.92
UNSEEN_WIDTH = 1.2

DOUBT = 3.0  # The evidence shows a width that lies this many standard errors under its reading.
NARROWEST = 1.4  # frame pixels
SMALLEST_RADIUS = 0.62  # In the photograph's pixels, a thinner line would break up.


def read_edges(evidence: Evidence, sections: Sections, label: int) -> SectionReadings:
    """Read the visible width and the middle of each cross-section of vessels of one class."""
    blur, reflexes = evidence.optics
    reflex = reflexes.get(CLASS_NAMES[label], TYPICAL_REFLEX)
    readings = read_sections(sections, evidence.gauge, blur, reflex)
    visible = VISIBLE_SHARE * readings.widths - UNSEEN_WIDTH * evidence.pixel_size
    return readings._replace(widths=np.maximum(visible, narrowest_width(evidence)))


def narrowest_width(evidence: Evidence) -> float:
    """Return the width of the thinnest vessel that is drawn."""
    return max(NARROWEST * evidence.pixel_size, 2 * SMALLEST_RADIUS)


def weighted_smoothing(values: np.ndarray, weights: np.ndarray, sigma: float) -> np.ndarray:
    """Smooth (n, k) values along a line over `sigma` points, with (n, 1) weights above zero."""
    total = gaussian_filter1d(values * weights, sigma, axis=0)
    return total / gaussian_filter1d(weights, sigma, axis=0)
