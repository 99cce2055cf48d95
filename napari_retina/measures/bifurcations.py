"""Where a vessel divides, and the angle between its two daughters."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from napari_retina.measures.centrelines import Centreline
from napari_retina.vessels.junctions import Junction, angle
from napari_retina.vessels.landmarks import Disc

# These are shares of the field's diameter.
SHORTEST_BRANCH = 0.012  # A shorter dead end is a bump in the labels.
DIRECTION_SPAN = 0.025  # A branch's direction is read over this distance.


class Bifurcation(NamedTuple):
    """A division of a vessel.

    `degrees` is NaN if a branch is too short to have a direction, or more than three meet.
    """

    point: complex
    degrees: float


class _Branch(NamedTuple):
    direction: complex  # It has length 1 and leads away from the junction, or is 0 if unknown.
    calibre: float


def find_bifurcations(
    centrelines: list[Centreline], diameter: float, disc: Disc | None
) -> list[Bifurcation]:
    """List the divisions of one type's vessels. A vessel that divides in three counts twice."""
    bifurcations = []
    for junction, branches in _branches_by_junction(centrelines, diameter).items():
        row, col = junction.skeleton.centres(junction.inner_cells).mean(axis=0)
        point = complex(row, col)
        degrees = math.nan
        if len(branches) == 3 and all(branch.direction for branch in branches):
            degrees = _angle_between_daughters(branches, _towards_disc(point, disc))
        # Each vessel that passes through takes two branches, and every further one is a division.
        passing_vessels = max(1, len(junction.pairs))
        for _ in range(len(branches) - 2 * passing_vessels):
            bifurcations.append(Bifurcation(point, degrees))
    return bifurcations


def _branches_by_junction(
    centrelines: list[Centreline], diameter: float
) -> dict[Junction, list[_Branch]]:
    branches: dict[Junction, list[_Branch]] = defaultdict(list)
    for centreline in centrelines:
        is_dead_end = not all(centreline.junctions)
        if is_dead_end and centreline.length < SHORTEST_BRANCH * diameter:
            continue
        from_each_end = (centreline.points, centreline.points[::-1])
        for junction, arm, line in zip(
            centreline.junctions, centreline.segment.ends, from_each_end, strict=True
        ):
            if junction:
                branches[junction].append(_Branch(_direction(line, diameter), arm.calibre))
    return branches


def _direction(line: np.ndarray, diameter: float) -> complex:
    """Fit the direction in which a line sets out, or give 0 if it is too short."""
    span = DIRECTION_SPAN * diameter
    is_near = abs(line - line[0]) < span
    start = line[np.logical_and.accumulate(is_near)]
    if abs(start[-1] - start[0]) < span / 3:
        return 0
    # Up to a factor, this is the least-squares slope of the points against their numbers.
    centred_numbers = np.arange(len(start)) - (len(start) - 1) / 2
    slope = centred_numbers @ start
    return complex(slope / abs(slope))


def _towards_disc(point: complex, disc: Disc | None) -> complex:
    """Give the unit vector from a point to the disc's centre, or 0 if there is none."""
    if disc is None:
        return 0
    offset = complex(*disc.centre) - point
    return offset / abs(offset) if offset else 0


def _angle_between_daughters(branches: list[_Branch], towards_disc: complex) -> float:
    """Pick the parent among three branches, and measure the angle between the others in degrees.

    The parent is wide, leads to the disc, and points away from the other two.
    """
    total = sum(branch.direction for branch in branches)

    def parent_score(branch: _Branch) -> float:
        others = total - branch.direction
        expected = 0.6 * towards_disc - others
        alignment = (expected * branch.direction.conjugate()).real
        return 1.5 * math.log(branch.calibre + 0.5) + alignment

    first, second, _parent = sorted(branches, key=parent_score)
    return math.degrees(angle(first.direction, second.direction))
