"""Tortuosity density (Grisan et al. 2008), which grows with the number of turns."""

import math

import numpy as np

from napari_retina.measures.definitions import Figure, ZoneMeasure
from napari_retina.measures.tortuosity import mean_tortuosity
from napari_retina.measures.vasculature import ZoneVessels

# The direction must swing back by this much to start a new turn. With less, the pixels' wobble cuts
# a thin drawn vessel into too many; with more, drawn random curves lose their true density.
LEAST_SWING = math.radians(6)


def tortuosity_density(points: np.ndarray) -> float:
    """Compute (n − 1)/n · Σ(arc/chord − 1) / length over a line's n turns, per pixel."""
    cuts = np.array([0, *_inflections(points), len(points) - 1])
    along = np.append(0, np.cumsum(abs(np.diff(points))))
    excess = np.sum(np.diff(along[cuts]) / abs(np.diff(points[cuts])) - 1)
    turns = len(cuts) - 1
    return float((turns - 1) / turns * excess / along[-1])


def _inflections(points: np.ndarray) -> list[int]:
    """Find where a line stops bending to one side, and bends clearly to the other."""
    directions = np.unwrap(np.angle(np.diff(points)))
    is_rising = np.diff(directions) > 0
    candidates = [*np.flatnonzero(is_rising[:-1] != is_rising[1:]) + 1, len(directions) - 1]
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
                inflections.append(start + round(np.flatnonzero(is_straight).mean()))
            side, lowest, highest = new_side, index, index
    return inflections


def mean_tortuosity_density(lines: list[np.ndarray], diameter: float) -> Figure:
    """Average the tortuosity density of the lines that are long enough to have one."""
    return mean_tortuosity(tortuosity_density, lines, diameter)


def _in_zone(vessels: ZoneVessels) -> Figure:
    """It goes by whole vessels, as a piece between two forks rarely holds several turns."""
    return mean_tortuosity_density(vessels.whole_vessels, vessels.diameter)


MEASURES = [ZoneMeasure("tortuosity_density_per_px", "Tortuosity density", _in_zone)]
