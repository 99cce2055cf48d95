"""Segments, cut where they may pass from one vessel into another, and the type of each piece.

Where the tips of two vessels touch there is no fork, so the graph sees one segment. Such a place
shows as a turn back towards the disc, or as a change of type.
"""

from collections.abc import Iterator
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from napari_retina.editing.scene import Scene
from napari_retina.editing.sides import LEAST_LEANING, centreline_leanings
from napari_retina.vessels.graph import HEADING_SPAN
from napari_retina.vessels.junctions import Arm, Segment

SHORTEST_PIECE = 0.008  # as a share of the field of view's diameter
LEAST_TURN = 0.006  # by which both sides of a turn lead back to the disc, in the same unit
MOST_AHEAD = 12  # segments


# A hover asks for the pieces at every move of the mouse. They are kept as long as their scene is.
_pieces_by_side: "WeakKeyDictionary[Scene, dict[int, Pieces]]" = WeakKeyDictionary()


def pieces_of(scene: Scene, own_leaning: float) -> "Pieces":
    """Return a scene's pieces, as they are for a walk along a vessel with this leaning."""
    side = int(np.sign(own_leaning)) if abs(own_leaning) > LEAST_LEANING else 0
    known = _pieces_by_side.setdefault(scene, {})
    if side not in known:
        known[side] = Pieces(scene, side)
    return known[side]


class Pieces:
    """The pieces of a scene's segments. A piece is itself a `Segment`, which the graph lacks."""

    def __init__(self, scene: Scene, side: int) -> None:
        self.graph = scene.graph
        skeleton = scene.graph.skeleton
        cells = np.flatnonzero(skeleton.links > 0)
        self._leanings = np.zeros(skeleton.mask.size, np.float32)
        self._leanings[cells] = centreline_leanings(scene, cells, side)
        self._pieces: dict[Segment, list[Segment]] = {}
        self._along: dict[Arm, list[Arm]] = {}
        self._mean_leanings: dict[Segment, float] = {}

    def of(self, segment: Segment) -> list[Segment]:
        """Return a segment's pieces in the order of its cells. Neighbours share one cell."""
        if segment not in self._pieces:
            self._pieces[segment] = self._cut_up(segment)
        return self._pieces[segment]

    def along(self, arm: Arm) -> list[Arm]:
        """Return the pieces of an arm in order, each pointing the way that it does."""
        if arm not in self._along:
            pieces = self.of(arm.segment)
            first, last = arm.segment.ends
            self._along[first] = [piece.ends[0] for piece in pieces]
            self._along[last] = [piece.ends[1] for piece in reversed(pieces)]
        return self._along[arm]

    def ahead(self, piece: Arm, arm: Arm) -> Iterator[Arm]:
        """Yield a piece of an arm, and those that follow it along the graph's vessel."""
        pieces = self.along(arm)
        yield from pieces[pieces.index(piece) :]
        for later in self.graph.onward(arm, MOST_AHEAD)[1:]:
            yield from self.along(later)

    def leaning(self, piece: Segment) -> float:
        """Return the mean leaning along a piece or a whole segment."""
        if piece not in self._mean_leanings:
            self._mean_leanings[piece] = self._leanings[piece.cells].sum().item() / len(piece)
        return self._mean_leanings[piece]

    def _cut_up(self, segment: Segment) -> list[Segment]:
        cuts = self._cuts(segment)
        if len(cuts) == 2:
            return [segment]
        span = HEADING_SPAN * self.graph.cells_across
        stretches = [segment.cells[start : stop + 1] for start, stop in pairwise(cuts)]
        return [Segment(cells, self.graph.skeleton, span) for cells in stretches]

    def _cuts(self, segment: Segment) -> list[int]:
        """Return the indices of a segment's first cell, of each cut, and of its last cell."""
        shortest = max(3, SHORTEST_PIECE * self.graph.cells_across)
        last = len(segment) - 1
        cuts = [0, last]
        is_ring = segment.cells[0] == segment.cells[-1]
        if last >= 2 * shortest and not is_ring:
            cells = np.array(segment.cells)
            for cut in [*self._changes_of_type(cells, shortest), *self._turns(cells)]:
                if all(abs(cut - other) >= shortest for other in cuts):
                    cuts.append(cut)
        return sorted(cuts)

    def _changes_of_type(self, cells: np.ndarray, shortest: float) -> Iterator[int]:
        """Yield where a run of artery, vein or neither begins, unless it is only a flicker."""
        values = self._leanings[cells]
        kinds = np.sign(values) * (np.abs(values) > LEAST_LEANING)
        changes = (np.flatnonzero(kinds[1:] != kinds[:-1]) + 1).tolist()
        runs = [run for run in pairwise([0, *changes, len(cells)]) if run[1] - run[0] >= shortest]
        for (before, end), (start, _) in pairwise(runs):
            if kinds[before] != kinds[start]:
                yield (end + start) // 2

    def _turns(self, cells: np.ndarray) -> Iterator[int]:
        """Yield where the line turns back towards the disc, and where it passes over the disc."""
        graph = self.graph
        rows, cols = np.divmod(cells, graph.skeleton.width)
        distances = np.hypot(rows - graph.root[0], cols - graph.root[1])
        nearer_end, farther_end = sorted([distances[0], distances[-1]])
        least_turn = LEAST_TURN * graph.cells_across
        if distances.max() > farther_end + least_turn:
            yield int(distances.argmax())
        disc_radius = graph.disc.radius / graph.skeleton.step if graph.disc else 0
        if distances.min() < min(disc_radius, nearer_end - least_turn):
            yield int(distances.argmin())
