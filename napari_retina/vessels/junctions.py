"""Segments, their ends, and which end continues which where they meet.

Lengths are in cells. Positions and directions are complex numbers, row + col·i, because a click
needs thousands of small vector sums, and those are far quicker than with arrays.
"""

import cmath
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from napari_retina.vessels.skeleton import Skeleton

CALIBRE_WEIGHT = 0.9  # radians of bend that count as much as a factor e in calibre
MOST_FOR_A_FORK = 2.0  # mismatch up to which the best two arms are one vessel
MOST_FOR_A_CROSSING = 1.25  # mismatch up to which a further two arms are a second vessel


class Segment:
    """A centreline from one tip or fork to the next. Its length is its number of cells."""

    def __init__(self, cells: list[int], skeleton: Skeleton, span: float) -> None:
        self.cells = cells
        self.ends = (Arm(self, cells, skeleton, span), Arm(self, cells[::-1], skeleton, span))

    def __len__(self) -> int:
        return len(self.cells)


class Arm:
    """A segment as seen from one of its ends.

    Thinning bends a centreline near a fork, so direction and calibre are read a little beyond it.

    Attributes
    ----------
    cells : list of int
        The segment's cells, leading away from that end.
    node : int
        The first of them, which is a tip or a fork.
    reach : int
        How many cells are too near the node to be trusted.
    sample : list of int
        The cells after those, from which the rest is measured.
    calibre : float
        The vessel's mean radius there.
    anchor, middle : complex
        The positions of the sample's start and of its middle.
    heading : complex
        The direction away from the node. It is never zero, and is not of unit length.
    """

    def __init__(self, segment: Segment, cells: list[int], skeleton: Skeleton, span: float) -> None:
        def position(cell: int) -> complex:
            row, col = divmod(cell, skeleton.width)
            return complex(row, col)

        self.segment = segment
        self.cells = cells
        self.node = cells[0]
        self.mismatches: dict[Arm, float] = {}  # remembered by `mismatch`
        radius = skeleton.radius.item(self.node)
        self.reach = min(math.ceil(radius) + 1, (len(cells) - 1) // 2)
        self.sample = cells[self.reach : self.reach + round(max(span, 3 * radius))]
        # The skeleton's radius runs to the middle of a background cell, which is past the wall.
        self.calibre = fmean(map(skeleton.radius.item, self.sample)) - 0.4

        self.anchor = position(self.sample[0])
        far_end = position(self.sample[-1])
        self.middle = (self.anchor + far_end) / 2
        # A very short sample gives no direction by itself, so it is measured from the node.
        near_end = self.anchor if len(self.sample) > 4 else position(self.node)
        self.heading = far_end - near_end if far_end != near_end else 1

    @property
    def other_end(self) -> "Arm":
        """The same segment, as seen from its other end."""
        first, last = self.segment.ends
        return last if self is first else first


Pair = tuple[Arm, Arm]  # the two arms of a vessel that passes through a junction


def cells_along(arms: Iterable[Arm]) -> list[int]:
    """Return the centreline cells of a vessel, in order."""
    return [cell for arm in arms for cell in arm.cells]


def angle(first: complex, second: complex) -> float:
    """Return the angle between two directions, from 0 to π."""
    return abs(cmath.phase(first * second.conjugate()))


def mismatch(first: Arm, second: Arm) -> float:
    """Return how badly two arms fit as one vessel: the bend, plus the change of calibre."""
    if second not in first.mismatches:
        first.mismatches[second] = _mismatch(first, second)
    return first.mismatches[second]


def _mismatch(first: Arm, second: Arm) -> float:
    arriving, leaving = -first.heading, second.heading
    across = second.middle - first.middle
    if across == 0:
        across = leaving
    direct_bend = angle(arriving, leaving)
    # Parallel arms that do not line up have no direct bend, but need a step to the side.
    bend_with_sidestep = angle(arriving, across) + angle(across, leaving)
    calibre_change = abs(math.log((first.calibre + 0.5) / (second.calibre + 0.5)))
    return (direct_bend + bend_with_sidestep) / 2 + CALIBRE_WEIGHT * calibre_change


class Zone(NamedTuple):
    """The vessel cells of a junction, which its arms have to share out."""

    cells: np.ndarray
    distances: np.ndarray  # (arms, cells) from each arm's wall; negative inside the arm


@dataclass(eq=False)
class Junction:
    """A bifurcation or a crossing: one fork of the skeleton, or several close together."""

    skeleton: Skeleton
    arms: list[Arm]
    inner_cells: list[int]  # the forks, and the bridges between them
    pairs: list[Pair] = field(init=False)  # vessels that pass through; two of them cross
    parents: dict[Arm, Pair] = field(init=False)  # for each other arm, the vessel that it leaves

    def __post_init__(self) -> None:
        self.pairs = _pair_up(self.arms)
        self.parents = {}
        for arm in self.arms:
            if self.pairs and self.pair_of(arm) is None:
                self.parents[arm] = _likeliest_parent(arm, self.pairs)

    def pair_of(self, arm: Arm) -> Pair | None:
        """Return the vessel of which an arm is one half, or None if the arm ends here."""
        for pair in self.pairs:
            if arm in pair:
                return pair
        return None

    def continuation(self, arm: Arm) -> Arm | None:
        """Return the arm that goes on from this one, or None if the arm ends here."""
        pair = self.pair_of(arm)
        if pair is None:
            return None
        first, second = pair
        return second if arm is first else first

    def branches(self, arm: Arm) -> list[Arm]:
        """Return the arms that branch off the vessel of which `arm` is a part."""
        return [branch for branch, pair in self.parents.items() if arm in pair]

    def nearest_arm(self, cell: int, bonuses: np.ndarray | float = 0) -> Arm:
        """Return the arm that a cell of the zone belongs to. A parent wins over its branch.

        Each arm counts as nearer by its bonus, in cells.
        """
        column = np.flatnonzero(self.zone.cells == cell)[0]
        handicaps = [1 if arm in self.parents else 0 for arm in self.arms]
        return self.arms[np.argmin(self.zone.distances[:, column] + handicaps - bonuses)]

    @cached_property
    def centreline(self) -> list[int]:
        """The cells that are so near the junction that they tell nothing about any one arm."""
        return self.inner_cells + [cell for arm in self.arms for cell in arm.cells[: arm.reach]]

    @cached_property
    def zone(self) -> Zone:
        """The vessel cells around that centreline. Each arm counts as a straight tube there."""
        skeleton = self.skeleton
        line_rows, line_cols = np.divmod(self.centreline, skeleton.width)
        margin = int(skeleton.radius.flat[self.centreline].max()) + 3
        top = max(0, line_rows.min() - margin)
        left = max(0, line_cols.min() - margin)
        bottom = line_rows.max() + margin + 1
        right = line_cols.max() + margin + 1
        owners = skeleton.owner[top:bottom, left:right]
        rows, cols = np.nonzero(np.isin(owners, self.centreline, kind="table"))
        rows, cols = rows + top, cols + left

        points = rows + 1j * cols
        centre = complex(line_rows.mean(), line_cols.mean())
        distances = np.empty((len(self.arms), len(points)))
        for index, arm in enumerate(self.arms):
            on_axis = _nearest_on_line(points, arm.anchor, self._end_of_tube(arm, centre))
            distances[index] = abs(points - on_axis) - arm.calibre
        return Zone(rows * skeleton.width + cols, distances)

    def _end_of_tube(self, arm: Arm, centre: complex) -> complex:
        """Return where an arm ends: halfway to its continuation, or on its parent's axis."""
        continuation = self.continuation(arm)
        if continuation is not None:
            return (arm.anchor + continuation.anchor) / 2
        if arm in self.parents:
            first, second = self.parents[arm]
            return _nearest_on_line(centre, first.anchor, second.anchor)
        return centre


def _likeliest_parent(branch: Arm, pairs: list[Pair]) -> Pair:
    """Return the vessel from which a branch leaves most smoothly."""
    return min(pairs, key=lambda pair: min(mismatch(branch, arm) for arm in pair))


def _pair_up(arms: list[Arm]) -> list[Pair]:
    """Choose which of a junction's arms continue each other."""
    mismatches = {pair: mismatch(*pair) for pair in combinations(arms, 2)}
    candidates = [pair for pair in mismatches if mismatches[pair] < MOST_FOR_A_FORK]
    candidates.sort(key=lambda pair: mismatches[pair])

    def pairing_from(first: Pair) -> list[Pair]:
        chosen, taken = [first], set(first)
        for pair in candidates:
            if mismatches[pair] < MOST_FOR_A_CROSSING and taken.isdisjoint(pair):
                chosen.append(pair)
                taken.update(pair)
        return chosen

    def quality(pairs: list[Pair]) -> float:
        return sum(MOST_FOR_A_CROSSING + 0.3 - mismatches[pair] for pair in pairs)

    # The best single pair can leave the other two arms of a shallow crossing with no match, so
    # each of the best few is tried as the first.
    pairings = [pairing_from(first) for first in candidates[:4]]
    return max(pairings, key=quality, default=[])


def _nearest_on_line(points: Any, start: complex, end: complex) -> Any:
    """Return the nearest place between `start` and `end` to a point, or to each of an array."""
    if start == end:
        return start
    fractions = ((points - start) / (end - start)).real
    return start + (end - start) * np.clip(fractions, 0, 1)
