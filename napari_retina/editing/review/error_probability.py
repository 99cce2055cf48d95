"""The probability that a doubt is a real mistake, from a few features and a tiny network.

`python -m benchmarks.fit_review` fits the network. Run it again after changing a feature or the
order of the features. Lengths are shares of the field of view's diameter, so that one network
serves photographs of every size.
"""

import json
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from scipy.special import expit

from napari_retina.editing.evidence import DIRECTIONS, sample
from napari_retina.editing.review.doubts import KINDS, Doubt
from napari_retina.editing.scene import Scene
from napari_retina.editing.strokes import lengths, tangents
from napari_retina.vessels.classes import ARTERY, BACKGROUND

WEIGHTS_FILE = Path(__file__).with_name("error_probability.json")
TYPICAL_LENGTH = 0.04
CLEAR_OF_LABELS = 0.006  # distance from which a point is beside no labelled vessel
FARTHEST_FROM_LABELS = 0.1  # larger distances count as this one


class DoubtFeatures:
    """Measures the network's inputs for doubts about one scene."""

    def __init__(self, scene: Scene) -> None:
        self.graph = scene.graph
        self.evidence = scene.evidence
        background = (~self.graph.skeleton.mask).view(np.uint8)
        cells_from_labels = cv2.distanceTransform(background, cv2.DIST_L2, 3)
        self._distance_from_labels = cells_from_labels / self.graph.cells_across
        self._whole_photograph = self._describe_photograph()

    def of(self, doubt: Doubt) -> list[float]:
        """Return the features of a doubt, in the order that the network expects."""
        length = (lengths(np.diff(doubt.line, axis=0)).sum() + 1) / self.graph.diameter
        features: list[float] = [doubt.kind == kind for kind in KINDS]
        features += self._whole_photograph
        features += self._describe_shape(doubt, length)
        features += self._describe_distance_from_labels(doubt.line, length)
        features += self._describe_prediction(doubt)
        features += self._describe_appearance(doubt.line)
        return features

    def _describe_photograph(self) -> list[float]:
        """Measure how hard the photograph is, as every doubt about a hard one is likelier."""
        skeleton, evidence = self.graph.skeleton, self.evidence
        points = skeleton.centres(np.flatnonzero(skeleton.links)[::5])
        if not len(points):
            return [0.0, 0.0, 0.0]
        type_confidence = np.abs(evidence.type_margin(ARTERY, points)).mean()
        line_strength = evidence.along(evidence.lines, points).max(axis=0).mean() / 255
        return [evidence.has_type_probabilities, np.log(1.01 - type_confidence), line_strength]

    def _describe_shape(self, doubt: Doubt, length: float) -> list[float]:
        graph, line = self.graph, doubt.line
        positions = line / graph.skeleton.step
        straightness = lengths(line[0] - line[-1]) / graph.diameter / length
        radius = sample(graph.skeleton.radius, positions).mean() / graph.cells_across
        distance_from_disc = lengths(positions.mean(axis=0) - graph.root) / graph.cells_across
        return [
            np.log(length / TYPICAL_LENGTH),
            np.log(doubt.opposing_length / graph.diameter / TYPICAL_LENGTH + 1),
            straightness,
            np.log(radius + 1e-3),
            distance_from_disc,
        ]

    def _describe_distance_from_labels(self, line: np.ndarray, length: float) -> list[float]:
        distances = sample(self._distance_from_labels, line / self.graph.skeleton.step)
        distances = np.minimum(distances, FARTHEST_FROM_LABELS)
        clear_length = (distances > CLEAR_OF_LABELS).mean() * length
        nearer_end, farther_end = sorted([distances[0], distances[-1]])
        return [
            np.log(clear_length / TYPICAL_LENGTH + 0.05),
            np.log(distances.mean() + 0.002),
            nearer_end,
            farther_end,
        ]

    def _describe_prediction(self, doubt: Doubt) -> list[float]:
        evidence = self.evidence
        if "vessel" in evidence.probabilities:
            probabilities = evidence.along(evidence.probabilities["vessel"], doubt.line)
        else:
            probabilities = np.array([0.5])
        if doubt.present_type == BACKGROUND:
            margins = evidence.type_margin(ARTERY, doubt.line)
            support = np.zeros(1)
        else:
            margins = evidence.type_margin(doubt.present_type, doubt.line)
            support = np.sort(margins)
        return [
            probabilities.mean(),
            np.log(probabilities + 0.02).mean(),
            _lowest_quintile(probabilities),
            support.mean(),
            _lowest_quintile(support),
            np.abs(margins).mean(),
        ]

    def _describe_appearance(self, line: np.ndarray) -> list[float]:
        evidence = self.evidence
        responses = evidence.along(evidence.lines, line) / 255  # (angles, points)
        own_angles = np.abs(DIRECTIONS @ tangents(line, 4).T).argmax(axis=0)
        responses_along_line = responses[own_angles, np.arange(len(line))]
        return [
            responses.max(axis=0).mean(),
            responses_along_line.mean(),
            evidence.along(evidence.darkness, line).mean(),
        ]


def error_probability(features: list[float]) -> float:
    """Return the probability that a doubt with these features is a real mistake."""
    weights = _weights()
    hidden = np.maximum(weights["hidden"] @ [*features, 1], 0)
    return float(expit(weights["output"] @ [*hidden, 1]))


def _lowest_quintile(values: np.ndarray) -> float:
    return np.sort(values)[len(values) // 5]


@cache
def _weights() -> dict[str, np.ndarray]:
    """Read the weights of the two layers. The last column of each is the bias."""
    layers = json.loads(WEIGHTS_FILE.read_bytes())
    return {name: np.array(rows) for name, rows in layers.items()}
