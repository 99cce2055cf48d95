"""Tortuosity density (Grisan et al. 2008), which grows with the number of turns."""

from functools import partial
from itertools import pairwise

import numpy as np

from napari_retina.measures.centrelines import arc_length
from napari_retina.measures.definitions import Figure, ZoneMeasure
from napari_retina.measures.tortuosity import arc_over_chord, mean_tortuosity
from napari_retina.measures.vasculature import ZoneVessels
from napari_retina.measures.zones import Run

WIDEST_TURN = 0.25  # A bend with a radius above this share of the field's diameter is straight.


def tortuosity_density(points: np.ndarray, diameter: float) -> float:
    """Compute (n − 1)/n · Σ(arc/chord − 1) / length over a line's n turns, per pixel."""
    turns = _split_into_turns(points, diameter)
    excess = sum(arc_over_chord(turn) - 1 for turn in turns)
    return (len(turns) - 1) / len(turns) * excess / arc_length(points)


def _split_into_turns(points: np.ndarray, diameter: float) -> list[np.ndarray]:
    """Cut a line half way between each bend and a following bend to the other side."""
    steps = np.diff(points)
    turning_angles = np.angle(steps[1:] * steps[:-1].conj())
    curvature = turning_angles / np.maximum(abs(steps[1:]), 1e-9)
    bends = np.flatnonzero(abs(curvature) > 1 / (WIDEST_TURN * diameter))
    is_leftward = curvature[bends] > 0
    changes_side = is_leftward[:-1] != is_leftward[1:]
    # The first curvature belongs to the second point, hence the 1.
    midpoints = (bends[:-1] + bends[1:]) // 2 + 1
    cuts = [0, *midpoints[changes_side], len(points) - 1]
    return [points[start : stop + 1] for start, stop in pairwise(cuts)]


def mean_tortuosity_density(runs: list[Run], diameter: float) -> Figure:
    """Average the tortuosity density of the runs that are long enough to have one."""
    return mean_tortuosity(partial(tortuosity_density, diameter=diameter), runs, diameter)


def _in_zone(vessels: ZoneVessels) -> Figure:
    return mean_tortuosity_density(vessels.runs, vessels.diameter)


MEASURES = [ZoneMeasure("tortuosity_density_per_px", "Tortuosity density", _in_zone)]
