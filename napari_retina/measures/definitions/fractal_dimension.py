"""The box-counting dimension of the vessel mask."""

import numpy as np

from napari_retina.measures.definitions import Figure, ZoneMeasure
from napari_retina.measures.vasculature import ZoneVessels

BOXES_ACROSS = (512, 256, 128, 64, 32)  # So many boxes of each size span the field of view.


def fractal_dimension(vessels: ZoneVessels) -> Figure:
    """Fit the slope of log box count against log box size."""
    if not vessels.mask.any():
        return "no vessel is there"
    sizes = sorted({max(1, round(vessels.diameter / boxes)) for boxes in BOXES_ACROSS})
    counts = _box_counts(vessels.mask, sizes)
    slope, _ = np.polyfit(np.log(sizes), np.log(counts), 1)
    return float(-slope)


def _box_counts(mask: np.ndarray, sizes: list[int]) -> list[float]:
    """Count the boxes of each size that touch a mask, averaged over all positions of the grid.

    That average is the area of the mask, dilated by a box, over the area of the box.
    `sizes` rise, so that each dilation can go on from the last.
    """
    dilated = np.pad(mask, (0, max(sizes)))
    _fill_diagonal_steps(dilated)
    counts = []
    size = 1
    for wanted in sizes:
        while size < wanted:
            # A shift by more than the present size would leave gaps.
            shift = min(size, wanted - size)
            dilated[shift:] |= dilated[:-shift]
            dilated[:, shift:] |= dilated[:, :-shift]
            size += shift
        counts.append(int(np.count_nonzero(dilated)) / size**2)
    return counts


def _fill_diagonal_steps(mask: np.ndarray) -> None:
    """Add, in place, the further pixel that a thin line passes through at each diagonal step."""
    top_left = mask[:-1, :-1]
    top_right = mask[:-1, 1:]
    bottom_left = mask[1:, :-1]
    bottom_right = mask[1:, 1:]
    bottom_left |= top_left & bottom_right & ~top_right
    bottom_right |= top_right & bottom_left & ~top_left


MEASURES = [ZoneMeasure("fractal_dimension", "Fractal dimension", fractal_dimension)]
