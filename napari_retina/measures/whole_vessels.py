"""Centrelines joined through their forks, so that a vessel is followed from end to end."""

import numpy as np

from napari_retina.measures.centrelines import Centreline, arc_length
from napari_retina.vessels.junctions import Arm


def whole_vessels(centrelines: list[Centreline]) -> list[np.ndarray]:
    """Give the points of each vessel. At a fork, the branch starts a vessel of its own."""
    at_arm = {arm: line for line in centrelines for arm in line.segment.ends}
    taken: set[Centreline] = set()
    vessels = []
    for line in centrelines:
        if line not in taken:
            taken.add(line)
            first, last = line.segment.ends
            points = _extended(line.points[::-1], line, first, at_arm, taken)[::-1]
            vessels.append(_extended(points, line, last, at_arm, taken))
    return vessels


def _extended(
    points: np.ndarray,
    line: Centreline,
    arm: Arm,
    at_arm: dict[Arm, Centreline],
    taken: set[Centreline],
) -> np.ndarray:
    """Add all that follows the end of `line` at which `points` end, which is its `arm`."""
    while True:
        junction = line.junctions[line.segment.ends.index(arm)]
        onward = junction.continuation(arm) if junction else None
        if onward is None or onward not in at_arm or at_arm[onward] in taken:
            return points
        line = at_arm[onward]
        taken.add(line)
        first, last = line.segment.ends
        following, arm = (line.points, last) if onward is first else (line.points[::-1], first)
        points = np.concatenate([points, _bridge(points, following), following])


def _bridge(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Fill the gap at a fork with a cubic curve, as a straight piece would add two corners."""
    start, end = before[-1], after[0]
    gap = abs(end - start)
    spacing = max(arc_length(before) / len(before), 1e-3)
    share = np.linspace(0, 1, round(gap / spacing) + 1)[1:-1]
    leaving = start + gap / 3 * np.exp(1j * np.angle(before[-1] - before[-2]))
    arriving = end - gap / 3 * np.exp(1j * np.angle(after[1] - after[0]))
    rest = 1 - share
    return (
        rest**3 * start
        + 3 * rest**2 * share * leaving
        + 3 * rest * share**2 * arriving
        + share**3 * end
    )
