"""Following a clicked vessel as far as a scope reaches, and not into those that it only touches.

Downstream means away from the disc, for veins as for arteries.
"""

import numpy as np

from napari_retina.editing.pieces import pieces_of
from napari_retina.editing.scene import Scene
from napari_retina.editing.sides import leanings
from napari_retina.editing.steps import StepFeatures, Walk, step_probabilities
from napari_retina.editing.strokes import lengths
from napari_retina.vessels.classes import ARTERY, VEIN
from napari_retina.vessels.junctions import MOST_FOR_A_CROSSING, Arm, Segment, mismatch

# Stopping short costs one more click, but going too far spoils a vessel that was right.
LEAST_PROBABILITY = 0.6  # of a step that is taken
SEAMLESS = 0.25  # mismatch
TURNED_BACK = 0.75  # A vessel has turned back at this share of its distance from the disc,
WINDING = 0.02  # less this share of the field's diameter, by which any vessel may wind.
SAME_TYPE_BONUS = 3  # cells by which an arm of the clicked type counts as nearer to the click


class Follower:
    """Walks from a clicked cell, piece by piece. Each scope returns one walk for each piece."""

    def __init__(self, scene: Scene, cell: int, label: int) -> None:
        self.graph = scene.graph
        self.leaning = leanings(scene, [cell]).item()
        self.pieces = pieces_of(scene, self.leaning)
        self.segment = self._clicked_segment(cell)
        self.piece = self._clicked_piece(cell)
        # A vessel that is made unknown is followed as the type that it has.
        is_artery = label == ARTERY or (label != VEIN and self.leaning > 0)
        self.features = StepFeatures(self.pieces, 1 if is_artery else -1)

    def along_segment(self) -> list[Walk]:
        """Walk to the next junction or tip on either side."""
        return [walk for walk in self.along_vessel() if walk.arm.segment is self.segment]

    def along_vessel(self) -> list[Walk]:
        """Walk both ways along the vessel, without its branches."""
        end = self._downstream_end()
        found = {}
        for start in (self.start(end, is_upstream=False), self.start(1 - end, is_upstream=True)):
            found[self.piece] = walk = start
            while (after := self._continued(walk)) and after.piece.segment not in found:
                found[after.piece.segment] = walk = after
        return list(found.values())

    def downstream(self) -> list[Walk]:
        """Walk away from the disc, into every branch."""
        walks = [self.start(self._downstream_end(), is_upstream=False)]
        seen = {self.piece}
        for walk in walks:  # The list grows while it is read.
            for after in self._likely_steps(walk):
                if after.piece.segment not in seen:
                    seen.add(after.piece.segment)
                    walks.append(after)
        return walks

    def start(self, end: int, is_upstream: bool) -> Walk:
        """Return the walk that leads away from one end of the clicked piece."""
        return Walk(
            piece=self.piece.ends[end],
            arm=self.segment.ends[end],
            is_upstream=is_upstream,
            first_leaning=self.leaning,
            narrowest=min(arm.calibre for arm in self.piece.ends),
            farthest=max(map(self.graph.distance_from_root, self.piece.ends)),
        )

    def steps(self, walk: Walk) -> list[Walk]:
        """Return everywhere that a walk could be after one more step."""
        pieces = self.pieces.along(walk.arm)
        if walk.piece is not pieces[-1]:
            return [self._step(walk, pieces[pieces.index(walk.piece) + 1], walk.arm)]
        junction = self.graph.junction(walk.arm.other_end)
        if junction is None:
            return []
        arms = [arm for arm in junction.arms if arm.segment is not walk.arm.segment]
        return [self._step(walk, self.pieces.along(arm)[0], arm) for arm in arms]

    def _step(self, walk: Walk, piece: Arm, arm: Arm) -> Walk:
        narrowest = min(walk.narrowest, piece.calibre, piece.other_end.calibre)
        farthest = max(walk.farthest, self.graph.distance_from_root(piece.other_end))
        return walk._replace(piece=piece, arm=arm, narrowest=narrowest, farthest=farthest)

    def _downstream_end(self) -> int:
        """Return the end of the clicked piece from which it points downstream."""

        def best_step(end: int, is_upstream: bool) -> float:
            judged = self._judged_steps(self.start(end, is_upstream), is_guess=True)
            return max(judged.values(), default=0)

        def merit(end: int) -> float:
            arm, distance = self.piece.ends[end], self.graph.distance_from_root
            outward = (distance(arm.other_end) - distance(arm)) / len(self.piece)
            turns_back = self._turns_back(self.start(end, is_upstream=False))
            return best_step(end, False) + best_step(1 - end, True) + outward / 3 - turns_back

        return max((0, 1), key=merit)

    def _continued(self, walk: Walk) -> Walk | None:
        """Return the step by which the vessel itself goes on, if it does."""
        steps = self._likely_steps(walk)
        if self.graph.disc is None:
            # The stand-in for the disc may lie halfway along the vessel.
            steps += self._likely_steps(walk._replace(is_upstream=not walk.is_upstream))
        onward = self.graph.onward(walk.arm, most=2)
        for after in steps:
            if after.arm in onward:
                return after
        if walk.is_upstream or len(onward) == 1 or not steps:
            return None
        # The arm that looked like the continuation is another vessel's, so the next best is tried.
        mismatches = {after: mismatch(walk.piece.other_end, after.piece) for after in steps}
        best = min(steps, key=lambda after: mismatches[after])
        return best if mismatches[best] < MOST_FOR_A_CROSSING else None

    def _likely_steps(self, walk: Walk) -> list[Walk]:
        judged = self._judged_steps(walk)
        return [
            after
            for after, probability in judged.items()
            if probability > LEAST_PROBABILITY or self._is_seamless(walk, after)
        ]

    def _is_seamless(self, walk: Walk, after: Walk) -> bool:
        """Tell whether a step keeps direction and calibre so well that no type can forbid it."""
        fits = mismatch(walk.piece.other_end, after.piece) < SEAMLESS
        return fits and after.arm in self.graph.onward(walk.arm, most=2)

    def _judged_steps(self, walk: Walk, is_guess: bool = False) -> dict[Walk, float]:
        """Return the probability of each step that does not turn back."""
        steps = [after for after in self.steps(walk) if not self._turns_back(after)]
        if not steps:
            return {}
        features = [self.features.of(walk, after, is_guess) for after in steps]
        return dict(zip(steps, step_probabilities(features), strict=True))

    def _turns_back(self, walk: Walk) -> bool:
        """Tell whether the vessel ahead goes far the wrong way before it goes the right way."""
        graph = self.graph
        winding = WINDING * graph.cells_across
        here = graph.distance_from_root(walk.piece)
        for piece in self.pieces.ahead(walk.piece, walk.arm):
            there = graph.distance_from_root(piece.other_end)
            earlier, later = (there, here) if walk.is_upstream else (here, there)
            if later < TURNED_BACK * earlier - winding:
                return True
            if later > earlier + winding:
                break
        return False

    def _clicked_segment(self, cell: int) -> Segment:
        """Return the segment of a cell. In a junction, an arm of the cell's own type wins."""
        segment = self.graph.segment_at(cell)
        for junction in self.graph.junctions_of([segment]):
            if junction.arms and cell in junction.zone.cells:
                first_pieces = [self.pieces.along(arm)[0].segment for arm in junction.arms]
                agreement = self.leaning * np.array(list(map(self.pieces.leaning, first_pieces)))
                return junction.nearest_arm(cell, SAME_TYPE_BONUS * agreement).segment
        return segment

    def _clicked_piece(self, cell: int) -> Segment:
        centres = self.graph.skeleton.centres

        def distance(piece: Segment) -> float:
            return lengths(centres(piece.cells) - centres([cell])).min()

        return min(self.pieces.of(self.segment), key=distance)
