"""Leaving out the dark band where a camera's mask shades a straight side of the field.

The band is as long and as dark as a vein, and a model would label it as one.
"""

import numpy as np

from napari_retina.imaging.polygons import clipped

# These four are shares of the field's diameter.
SHORTEST_CUT = 0.35  # A circle stays within `STRAIGHTNESS` of a line for a much shorter way.
DEEPEST_SHADE = 0.05
THINNEST_SHADE = 0.016  # A thinner one is only a soft edge, which the models know.
STRAIGHTNESS = 0.01
SHADED = 0.65  # A shaded row has less than this share of the brightness further in.


def without_shaded_cuts(outline: np.ndarray, green: np.ndarray, diameter: float) -> np.ndarray:
    """Move each straight side of an outline in, past the rows or columns that lie in shade."""
    for axis, lines in enumerate((green, green.T)):
        for inwards in (1, -1):
            heights = inwards * outline[:, axis]
            along_cut = outline[heights < heights.min() + STRAIGHTNESS * diameter, 1 - axis]
            if np.ptp(along_cut) < SHORTEST_CUT * diameter:
                continue
            first = round(inwards * heights.min())
            numbers = first + inwards * np.arange(round(DEEPEST_SHADE * diameter) + 1)
            span = slice(max(0, int(along_cut.min())), int(along_cut.max()) + 1)
            depth = _shade_depth(lines[numbers.clip(0, len(lines) - 1), span])
            is_thin_strip = np.ptp(heights) < 4 * depth
            if depth > THINNEST_SHADE * diameter and not is_thin_strip:
                outline = clipped(outline, heights.min() + depth - heights)
    return outline


def _shade_depth(lines: np.ndarray) -> int:
    """Count the shaded lines at the start of a band whose lines run from the outside in."""
    brightness = np.median(lines, axis=1)
    return int(np.argmax(brightness >= SHADED * brightness[-1]))
