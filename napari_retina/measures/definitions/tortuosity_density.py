"""Tortuosity density (Grisan et al. 2008), which grows with the number of turns."""

import math
from statistics import fmean

import numpy as np

from napari_retina.measures.definitions import Figure, ZoneMeasure
from napari_retina.measures.tortuosity import mean_tortuosity
from napari_retina.measures.vasculature import ZoneVessels

# The direction must swing back by this much to start a new turn. With less, the pixels' wobble cuts
# a thin drawn vessel into too many; with more, drawn random curves lose their true density.
LEAST_SWING = math.radians(6)


def tortuosity_density(points: np.ndarray) -> float:
    """Compute (n − 1)/n · Σ(arc/chord − 1) / length over a line's n turns, per pixel."""
    steps = points[1:] - points[:-1]
    inflections = _inflections(steps)
    if not inflections:
        return 0.0
    cuts = np.array([0, *inflections, len(points) - 1])
    arcs = np.add.reduceat(abs(steps), cuts[:-1])
    chords = abs(points[cuts[1:]] - points[cuts[:-1]])
    turns = len(arcs)
    return float((turns - 1) / turns * (arcs / chords - 1).sum() / arcs.sum())


def _inflections(steps: np.ndarray) -> list[int]:
    """Find where a line stops bending to one side, and bends clearly to the other."""
    bends = np.angle(steps[1:] * steps[:-1].conj())
    directions = np.append(0, bends.cumsum())
    is_rising = bends > 0
    (reversals,) = (is_rising[:-1] != is_rising[1:]).nonzero()
    candidates = [*(reversals + 1).tolist(), len(directions) - 1]
    inflections: list[int] = []
    side, lowest, highest = 0, 0, 0
    for index in candidates:
        if directions[index] < directions[lowest]:
            lowest = index
        if directions[index] > directions[highest]:
            highest = index
        if directions[highest] - directions[lowest] > LEAST_SWING:
            new_side = 1 if highest > lowest else -1
            if side == -new_side:
                # A line is nearly straight at an inflection, so the middle of that part is taken.
                extreme, start = min(lowest, highest), inflections[-1] + 1 if inflections else 1
                is_straight = abs(directions[start:index] - directions[extreme]) < LEAST_SWING
                inflections.append(start + round(fmean(is_straight.nonzero()[0].tolist())))
            side, lowest, highest = new_side, index, index
    return inflections


def mean_tortuosity_density(lines: list[np.ndarray], diameter: float) -> Figure:
    """Average the tortuosity density of the lines that are long enough to have one."""
    return mean_tortuosity(tortuosity_density, lines, diameter)


def _in_zone(vessels: ZoneVessels) -> Figure:
    """It goes by whole vessels, as a piece between two forks rarely holds several turns."""
    return mean_tortuosity_density(vessels.whole_vessels, vessels.diameter)


MEASURES = [
    ZoneMeasure(
        "tortuosity_density_per_px",
        "Tortuosity density",
        _in_zone,
        meaning="Grisan's tortuosity density of whole vessels, weighted by their chords.",
    )
]
