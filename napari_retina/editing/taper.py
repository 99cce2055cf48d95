"""How wide a new vessel is drawn: no wider than the photograph shows, and tapering.

Points and lengths are in the photograph's pixels.
"""

import numpy as np
from scipy.ndimage import binary_dilation, gaussian_filter1d
from scipy.optimize import isotonic_regression

from napari_retina.editing.edges import DOUBT, narrowest_width, read_edges
from napari_retina.editing.evidence import sample
from napari_retina.editing.joins import Join
from napari_retina.editing.scene import Scene
from napari_retina.editing.strokes import normals
from napari_retina.measures.widths import SectionReadings, Sections

# These are in frame pixels, which is also how far apart a line's points are.
ROUGH_WIDTHS = (3.0, 7.0, 14.0)  # A reading starts from the one of these that suits the vessel.
CLEARANCE = 4  # Cross-sections this near to a labelled vessel would take it in.
SMOOTHING = 10

FEWEST_SECTIONS = 4
MOST_SWELLING = 1.3  # No part is wider than this many times the median width.
CLEAR_ERROR = 0.05  # A reading with a smaller relative error is believed, whatever the parent.
WIDER_FIT = 0.7  # A wider start must bring the relative error down to this share.


def tapered_widths(
    scene: Scene, line: np.ndarray, label: int, parent: Join | None, onward: Join | None
) -> np.ndarray:
    """Return the width at each point of a line that leads away from its parent.

    `onward` is the labelled vessel at its far end, if there is one.
    """
    narrowest = narrowest_width(scene.evidence)
    # The middle of a vessel is as wide as what follows, even where something hides it.
    least = narrowest
    if parent and onward and onward.is_at_tip:
        least = max(narrowest, min(parent.width, onward.width))

    is_on_labels = sample(scene.labels, line) > 0
    is_clear = ~binary_dilation(is_on_labels, iterations=CLEARANCE)
    if np.count_nonzero(is_clear) < FEWEST_SECTIONS:
        return np.full(len(line), least)

    readings = _best_readings(scene, line, is_clear, label)
    widths = np.fmax(readings.widths - DOUBT * readings.errors, least)
    widths = np.minimum(widths, MOST_SWELLING * np.median(widths))
    if parent:
        is_beyond_doubt = np.median(_relative_errors(readings)) < CLEAR_ERROR
        if not (parent.is_at_tip and is_beyond_doubt):
            widths = np.minimum(widths, max(parent.width, least))
    # A neighbour or a lesion can only widen a reading, so narrow readings count for more.
    widths = isotonic_regression(widths, weights=1 / widths**2, increasing=False).x
    widths = np.interp(range(len(line)), np.flatnonzero(is_clear), widths)
    return gaussian_filter1d(widths, SMOOTHING)


def _best_readings(
    scene: Scene, line: np.ndarray, is_clear: np.ndarray, label: int
) -> SectionReadings:
    """Read the clear cross-sections from each rough width, and keep the first that fits."""
    evidence = scene.evidence
    points = line[is_clear] @ [1, 1j]
    across = normals(line, 4)[is_clear] @ [1, 1j]
    best, best_error = None, np.inf
    for rough_width in ROUGH_WIDTHS:
        rough_widths = np.full(len(points), rough_width * evidence.pixel_size)
        readings = read_edges(
            evidence, Sections(points, across, rough_widths, [len(points)]), label
        )
        error = np.median(_relative_errors(readings))
        if error < WIDER_FIT * best_error:
            best, best_error = readings, error
    assert best is not None
    return best


def _relative_errors(readings: SectionReadings) -> np.ndarray:
    """Return each error as a share of its width. Where there is no width, that is 1."""
    return np.fmin(readings.errors / readings.widths, 1)
