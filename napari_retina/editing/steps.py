"""The probability that a vessel goes on from one piece into the next, from a tiny network.

`python -m benchmarks.fit_relabel` fits the network. Run it again after changing a feature or the
order of the features. Lengths are shares of the field of view's diameter.
"""

import json
import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from napari_retina.editing.pieces import Pieces
from napari_retina.vessels.junctions import Arm, Junction, angle, mismatch

WEIGHTS_FILE = Path(__file__).with_name("steps.json")
LOOK_AHEAD = 3  # segments of the vessel that a step would enter
WORST_MISMATCH = 3.0  # larger ones count as this one
JUNCTION_FEATURES = 26


class Walk(NamedTuple):
    """How far a walk from the clicked piece has come."""

    piece: Arm  # points the way of the walk
    arm: Arm  # the whole segment of that piece, pointing the same way
    is_upstream: bool
    first_leaning: float  # of the clicked piece
    narrowest: float  # calibre so far
    farthest: float  # distance from the disc so far, in cells


class StepFeatures:
    """Measures the network's inputs for the steps of a walk."""

    def __init__(self, pieces: Pieces, artery_sign: float) -> None:
        self.graph = pieces.graph
        self.pieces = pieces
        self.artery_sign = artery_sign  # 1 if the walk is to make arteries, and -1 for veins
        self._root = complex(*self.graph.root)
        self._arms: dict[Arm, list[float]] = {}

    def of(self, walk: Walk, after: Walk, is_guess: bool) -> list[float]:
        """Return the features of a step. In a guess, it is not known which way is downstream."""
        arriving, leaving = walk.piece.other_end, after.piece
        is_cut = after.arm is walk.arm
        junction = None if is_cut else self.graph.junction(after.arm)
        features: list[float] = [walk.is_upstream, is_guess, is_cut]
        features += self._describe_arm(arriving)
        features += self._describe_arm(leaving)
        features += self._describe_fit(arriving, leaving)
        features += self._describe_junction(junction, walk.arm.other_end, after.arm)
        features += self._describe_way_ahead(walk, after)
        first = self.artery_sign * walk.first_leaning
        here, there = self._leaning(arriving), self._leaning(leaving)
        return [*features, first, here * there, first * there, abs(here), abs(there)]

    def _leaning(self, arm: Arm) -> float:
        return self.artery_sign * self.pieces.leaning(arm.segment)

    def _share(self, cells: float) -> float:
        return cells / self.graph.cells_across

    def _describe_arm(self, arm: Arm) -> list[float]:
        if arm not in self._arms:
            self._arms[arm] = [
                math.log(self._share(arm.calibre + 0.5)),
                math.log(self._share(len(arm.cells))),
                math.cos(angle(arm.heading, arm.anchor - self._root)),
                self._leaning(arm),
                self.graph.skeleton.is_fork(arm.cells[-1]),
                _calibre_change(arm, arm.other_end),
            ]
        return self._arms[arm]

    def _describe_fit(self, arriving: Arm, leaving: Arm) -> list[float]:
        return [
            min(mismatch(arriving, leaving), WORST_MISMATCH),
            angle(-arriving.heading, leaving.heading),
            _calibre_change(arriving, leaving),
        ]

    def _describe_junction(
        self, junction: Junction | None, arriving: Arm, leaving: Arm
    ) -> list[float]:
        """Describe how the graph reads the junction, and the best other partner of either arm."""
        arms = junction.arms if junction else []
        others = [arm for arm in arms if arm not in (arriving, leaving)]
        if junction is None or not others:
            return [0.0] * JUNCTION_FEATURES
        features: list[float] = [
            junction.continuation(arriving) is leaving,
            arriving in junction.parents.get(leaving, ()),
            leaving in junction.parents.get(arriving, ()),
            junction.pair_of(arriving) is not None,
            junction.pair_of(leaving) is not None,
            len(others) > 1,
            len(others) > 2,
            math.log(1 + 100 * self._share(len(junction.inner_cells))),
        ]
        for arm in (arriving, leaving):
            rival = min(others, key=lambda other: mismatch(other, arm))
            features += self._describe_fit(rival, arm)
            features += self._describe_arm(self.pieces.along(rival)[0])
        return features

    def _describe_way_ahead(self, walk: Walk, after: Walk) -> list[float]:
        """Describe the vessel that a step enters. One that only touches leads to its own source."""
        graph = self.graph
        ahead = graph.onward(after.arm, LOOK_AHEAD)
        end = ahead[-1].other_end
        here = graph.distance_from_root(after.piece)
        length = sum(len(arm.cells) for arm in ahead)
        end_junction = graph.junction(end)
        return [
            graph.is_on_disc(after.piece),
            math.log(self._share(here) + 0.02),
            math.log((here + 1) / (walk.farthest + 1)),
            math.log((after.piece.calibre + 0.5) / (walk.narrowest + 0.5)),
            math.log(self._share(length)),
            (graph.distance_from_root(end) - here) / (length + 1),
            (graph.distance_from_root(after.piece.other_end) - here) / len(after.piece.cells),
            _calibre_change(after.piece, end),
            end_junction is None,
            end_junction is not None and end in end_junction.parents,
            sum(self._leaning(arm) * len(arm.cells) for arm in ahead) / length,
        ]


def _calibre_change(first: Arm, second: Arm) -> float:
    return math.log((second.calibre + 0.5) / (first.calibre + 0.5))


def step_probabilities(features: list[list[float]]) -> list[float]:
    """Return the probability that each step with these features stays in the clicked tree."""
    first, second = _weights()["hidden"], _weights()["output"]
    hidden = np.maximum(np.array(features) @ first[:, :-1].T + first[:, -1], 0)
    return expit(hidden @ second[:-1] + second[-1]).tolist()


@cache
def _weights() -> dict[str, np.ndarray]:
    """Read the weights of the two layers. The last column of each is the bias."""
    layers = json.loads(WEIGHTS_FILE.read_bytes())
    return {name: np.array(rows) for name, rows in layers.items()}
