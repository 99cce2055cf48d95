"""Segments, their ends, and which end continues which where they meet.

Positions and directions are complex numbers, row + col·i, in cells.
"""

import cmath
import math
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np

from napari_retina.vessels.skeleton import Skeleton

CALIBRE_WEIGHT = 0.9  # radians of bend that count as much as a factor e in calibre
MOST_FOR_A_FORK = 2.0  # mismatch up to which the best two arms are one vessel
MOST_FOR_A_CROSSING = 1.25  # and up to which a further two are a second vessel


class Segment:
    """A centreline from one tip or fork to the next."""

    def __init__(self, cells: list[int], skeleton: Skeleton, span: float) -> None:
        self.cells = cells
        self.ends = (Arm(self, cells, skeleton, span), Arm(self, cells[::-1], skeleton, span))

    def __len__(self) -> int:
        return len(self.cells)


class Arm:
    """A segment as seen from one of its ends."""

    def __init__(self, segment: Segment, cells: list[int], skeleton: Skeleton, span: float) -> None:
        self.segment = segment
        self.cells = cells  # leading away from that end
        self.node = cells[0]
        # Thinning bends a centreline near a fork, so direction and calibre are read beyond it.
        radius = skeleton.radius.item(self.node)
        self.reach = min(math.ceil(radius) + 1, (len(cells) - 1) // 2)
        self.sample = cells[self.reach : self.reach + round(max(span, 3 * radius))]
        self.calibre = fmean(map(skeleton.radius.item, self.sample)) - 0.4

        def position(cell: int) -> complex:
            return complex(*divmod(cell, skeleton.width))

        self.anchor, far = position(self.sample[0]), position(self.sample[-1])
        self.middle = (self.anchor + far) / 2
        self.heading = (far - (self.anchor if len(self.sample) > 4 else position(self.node))) or 1

    @property
    def other_end(self) -> "Arm":
        return self.segment.ends[self is self.segment.ends[0]]


def angle(first: complex, second: complex) -> float:
    return abs(cmath.phase(first * second.conjugate()))


def mismatch(first: Arm, second: Arm) -> float:
    """How badly two arms fit as one vessel: the bend in radians, plus the change of calibre."""
    across = (second.middle - first.middle) or second.heading
    direct = angle(-first.heading, second.heading)
    with_sidestep = angle(-first.heading, across) + angle(across, second.heading)
    change = abs(math.log((first.calibre + 0.5) / (second.calibre + 0.5)))
    return (direct + with_sidestep) / 2 + CALIBRE_WEIGHT * change


Pair = tuple[Arm, Arm]


@dataclass(eq=False)
class Junction:
    """A bifurcation or a crossing: one fork of the skeleton, or several close together."""

    skeleton: Skeleton
    arms: list[Arm]
    inner_cells: list[int]
    pairs: list[Pair] = field(init=False)  # vessels that pass through; two of them cross
    parents: dict[Arm, Pair] = field(init=False)  # for each other arm, the vessel that it leaves

    def __post_init__(self) -> None:
        self.pairs = _pair_up(self.arms)
        paired = {arm for pair in self.pairs for arm in pair}
        self.parents = {
            arm: min(self.pairs, key=lambda pair: min(mismatch(arm, end) for end in pair))
            for arm in self.arms
            if arm not in paired and self.pairs
        }

    def pair_of(self, arm: Arm) -> Pair | None:
        return next((pair for pair in self.pairs if arm in pair), None)

    def continuation(self, arm: Arm) -> Arm | None:
        pair = self.pair_of(arm)
        return pair and pair[arm is pair[0]]

    def branches(self, arm: Arm) -> list[Arm]:
        """Those that leave the vessel of which `arm` is a part."""
        return [branch for branch, pair in self.parents.items() if arm in pair]

    @cached_property
    def centreline(self) -> list[int]:
        """Cells so near the junction that they tell nothing about any one arm."""
        return self.inner_cells + [cell for arm in self.arms for cell in arm.cells[: arm.reach]]

    @cached_property
    def zone(self) -> tuple[np.ndarray, np.ndarray]:
        """The vessel cells around that centreline, and (arms, cells) how far outside each arm.

        In the zone an arm is a straight tube: to its continuation, or to its parent's axis.
        """
        skeleton = self.skeleton
        rows, cols = np.divmod(self.centreline, skeleton.width)
        margin = int(skeleton.radius.flat[self.centreline].max()) + 3
        top, left = max(0, rows.min() - margin), max(0, cols.min() - margin)
        owners = skeleton.owner[top : rows.max() + margin + 1, left : cols.max() + margin + 1]
        down, across = np.nonzero(np.isin(owners, self.centreline, kind="table"))
        points = (down + top) + 1j * (across + left)
        centre = complex(rows.mean(), cols.mean())

        outside = np.empty((len(self.arms), len(points)))
        for index, arm in enumerate(self.arms):
            if onward := self.continuation(arm):
                hub = (arm.anchor + onward.anchor) / 2
            elif parent := self.parents.get(arm):
                hub = _nearest_on_line(centre, parent[0].anchor, parent[1].anchor)
            else:
                hub = centre
            outside[index] = abs(points - _nearest_on_line(points, arm.anchor, hub)) - arm.calibre
        return (down + top) * skeleton.width + across + left, outside


def _pair_up(arms: list[Arm]) -> list[Pair]:
    costs = {pair: mismatch(*pair) for pair in combinations(arms, 2)}
    ranked = sorted(
        (pair for pair in costs if costs[pair] < MOST_FOR_A_FORK), key=costs.__getitem__
    )

    def starting_with(first: Pair) -> list[Pair]:
        chosen, taken = [first], set(first)
        for pair in ranked:
            if costs[pair] < MOST_FOR_A_CROSSING and taken.isdisjoint(pair):
                chosen.append(pair)
                taken.update(pair)
        return chosen

    # The best single pair can leave the other two arms of a shallow crossing with no match.
    return max(
        map(starting_with, ranked[:4]),
        key=lambda pairs: sum(MOST_FOR_A_CROSSING + 0.3 - costs[pair] for pair in pairs),
        default=[],
    )


def _nearest_on_line(points: Any, start: complex, end: complex) -> Any:
    if start == end:
        return start
    return start + (end - start) * np.clip(((points - start) / (end - start)).real, 0, 1)
