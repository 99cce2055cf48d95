"""The box-counting dimension of the centrelines, which tells how richly the vessels branch."""

from itertools import accumulate, pairwise

import cv2
import numpy as np

from napari_retina.measures.definitions import Figure, ZoneMeasure
from napari_retina.measures.vasculature import ZoneVessels

GRID = 512  # The centrelines are drawn on a grid with so many cells across the field of view.
# Boxes of these many cells span the usual spacing of vessels. Smaller ones see only single lines.
BOX_SIZES = [4, 8, 16, 32, 64]


def fractal_dimension(vessels: ZoneVessels) -> Figure:
    """Fit the slope of log box count against log box size."""
    # Any figure touches one box more than its extent calls for, which would flatten the slope.
    counts = np.array(_box_counts(_draw(vessels), BOX_SIZES)) - 1
    if counts.min() < 1:
        return "too little vessel is there"
    slope, _ = np.polyfit(np.log(BOX_SIZES), np.log(counts), 1)
    return float(-slope)


def _draw(vessels: ZoneVessels) -> np.ndarray:
    """Draw the centrelines in the zone one cell wide, so that no vessel's width counts."""
    zone, scale = vessels.zone, GRID / vessels.diameter
    rows, cols = zone.box
    size = [max(1, round(scale * side)) for side in zone.mask.shape[::-1]]
    inside = cv2.resize(zone.mask.view(np.uint8), size, interpolation=cv2.INTER_NEAREST)
    whole_lines = [centreline.points_to_its_forks for centreline in vessels.centrelines]
    points = scale * (np.concatenate(whole_lines) - complex(rows.start, cols.start))
    cells = np.column_stack([points.imag, points.real]).astype(np.int32)
    ends = list(accumulate(map(len, whole_lines), initial=0))
    lines = [cells[start:stop] for start, stop in pairwise(ends)]
    drawn = cv2.polylines(np.zeros_like(inside), lines, isClosed=False, color=1)
    return np.logical_and(drawn, inside)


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


MEASURES = [
    ZoneMeasure(
        "fractal_dimension",
        "Fractal dimension",
        fractal_dimension,
        meaning="The box-counting dimension of the centrelines.",
    )
]
