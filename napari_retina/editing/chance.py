"""The chance that a doubt is a real mistake, from a few measurements and a tiny network.

`python -m benchmarks.fit_review` fits the network, and must be run again when either changes.
"""

import json
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from scipy.special import expit

from napari_retina.editing.doubts import KINDS, Doubt
from napari_retina.editing.evidence import DIRECTIONS, sample
from napari_retina.editing.scene import Scene
from napari_retina.editing.strokes import tangents
from napari_retina.vessels.classes import ARTERY

WEIGHTS_FILE = Path(__file__).with_name("chance.json")
TYPICAL_LENGTH = 0.04  # lengths are shares of the field of view's diameter


class Describer:
    """Measures doubts in one scene."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        graph, evidence = scene.graph, scene.evidence
        background = (~graph.skeleton.mask).view(np.uint8)
        self.clearance = cv2.distanceTransform(background, cv2.DIST_L2, 3) / graph.cells_across
        # On a hard photograph every doubt is likelier to be real.
        lines = graph.skeleton.centres(np.flatnonzero(graph.skeleton.links)[::5])
        self.whole_image = [0.0, 0.0, 0.0]
        if len(lines):
            self.whole_image = [
                "artery" in evidence.maps,
                np.log(1.01 - np.abs(evidence.leads(ARTERY, lines)).mean()),
                evidence.along(evidence.lines, lines).max(axis=0).mean() / 255,
            ]

    def features(self, doubt: Doubt) -> list[float]:
        graph, evidence, line = self.scene.graph, self.scene.evidence, doubt.line
        cells = line / graph.skeleton.step
        length = (np.hypot(*np.diff(line, axis=0).T).sum() + 1) / graph.diameter
        clearance = np.minimum(sample(self.clearance, cells), 0.1)
        vessel = evidence.maps.get("vessel")
        probability = np.full(1, 0.5) if vessel is None else evidence.along(vessel, line)
        leads = evidence.leads(doubt.present_type or ARTERY, line)
        signed = np.sort(leads) * bool(doubt.present_type)
        responses = evidence.along(evidence.lines, line) / 255
        own_angle = np.abs(DIRECTIONS @ tangents(line, 4).T).argmax(axis=0)
        return [
            *(doubt.kind == kind for kind in KINDS),
            *self.whole_image,
            # Its shape and place.
            np.log(length / TYPICAL_LENGTH),
            np.log(doubt.against / graph.diameter / TYPICAL_LENGTH + 1),
            np.hypot(*(line[0] - line[-1])) / graph.diameter / length,
            np.log(sample(graph.skeleton.radius, cells).mean() / graph.cells_across + 1e-3),
            abs(cells.mean(axis=0) @ (1, 1j) - graph.root) / graph.cells_across,
            # How far it is from labelled vessels.
            np.log((clearance > 0.006).mean() * length / TYPICAL_LENGTH + 0.05),
            np.log(clearance.mean() + 0.002),
            *sorted(clearance[[0, -1]]),
            # What the model says.
            probability.mean(),
            np.log(probability + 0.02).mean(),
            np.sort(probability)[len(probability) // 5],
            signed.mean(),
            signed[len(signed) // 5],
            np.abs(leads).mean(),
            # What the photograph shows.
            responses.max(axis=0).mean(),
            responses[own_angle, np.arange(len(line))].mean(),
            evidence.along(evidence.darkness, line).mean(),
        ]

    def chance(self, doubt: Doubt) -> float:
        weights = _weights()
        hidden = np.maximum(weights["hidden"] @ [*self.features(doubt), 1], 0)
        return float(expit(weights["output"] @ [*hidden, 1]))


@cache
def _weights() -> dict[str, np.ndarray]:
    """The last column of each is the bias."""
    return {name: np.array(rows) for name, rows in json.loads(WEIGHTS_FILE.read_bytes()).items()}
