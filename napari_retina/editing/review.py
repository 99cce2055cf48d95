"""Ranking the doubtful places, so that a grader's first clicks go to the worst mistakes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from napari_retina.editing.doubts import Doubt, find_doubts
from napari_retina.editing.evidence import sample
from napari_retina.editing.scene import Scene

SAME_PLACE = 0.008  # share of the field of view's diameter

# For each kind, the logistic weights of `features` that give the chance of a real mistake.
# `python -m benchmarks.fit_review` fits them.
WEIGHTS = {
    "type change": (0, 0, 0, 0, 0, 0),
    "mixed branch": (0, 0, 0, 0, 0, 0),
    "same-type crossing": (0, 0, 0, 0, 0, 0),
    "low confidence": (0, 0, 0, 0, 0, 0),
    "island": (0, 0, 0, 0, 0, 0),
    "gap": (0, 0, 0, 0, 0, 0),
    "faint vessel": (0, 0, 0, 0, 0, 0),
}

Dismissal = tuple[str, float, float]  # kind, row, col


@dataclass(frozen=True, eq=False)
class ReviewItem:
    doubt: Doubt
    chance: float  # that it is a real mistake

    @property
    def dismissal(self) -> Dismissal:
        row, col = self.doubt.place.round().tolist()
        return self.doubt.kind, row, col


def review(
    scene: Scene, dismissed: Iterable[Dismissal] = (), pause: Callable[[], object] = lambda: None
) -> list[ReviewItem]:
    """The doubtful places, worst first and one to a place, less those that were dismissed.

    `pause` is called often, so that a caller on another thread can hold up or stop the work.
    """
    reach, dismissed = SAME_PLACE * scene.graph.diameter, list(dismissed)
    items = []
    for doubt in find_doubts(scene):
        pause()
        if _is_overruled(scene, doubt):
            continue
        chance = expit(np.dot(WEIGHTS[doubt.kind], features(scene, doubt)))
        items.append(ReviewItem(doubt, float(chance)))
    items.sort(key=lambda item: -(item.chance**2) * _length(scene, item.doubt) ** 0.5)

    # Several kinds often point at one stretch. Dismissing any of them settles it.
    def is_dismissed(doubt: Doubt) -> bool:
        places = [place for kind, *place in dismissed if _family(kind) == _family(doubt.kind)]
        return bool(places) and KDTree(doubt.line).query(places)[0].min() < reach

    ranked, covered = [], set()
    for item in items:
        pause()
        family = _family(item.doubt.kind)
        squares = {(family, *square) for square in (item.doubt.line // (2 * reach)).tolist()}
        if len(squares & covered) <= len(squares) / 2:
            covered |= squares
            if not is_dismissed(item.doubt):
                ranked.append(item)
    return ranked


def features(scene: Scene, doubt: Doubt) -> np.ndarray:
    evidence, diameter = scene.evidence, scene.graph.diameter
    probability = evidence.maps.get("vessel")
    return np.array(
        [
            1,
            np.log(_length(scene, doubt) / 0.04),
            np.log(doubt.against / diameter / 0.04 + 1),
            evidence.lead(doubt.present_type, doubt.line) if doubt.present_type else 0,
            0 if probability is None else evidence.along(probability, doubt.line).mean() - 0.5,
            evidence.along(evidence.lines, doubt.line).max(axis=0).mean() / 255,
        ]
    )


def _is_overruled(scene: Scene, doubt: Doubt) -> bool:
    """Whether the fix would only undo a correction."""
    if scene.evidence.predicted is None:
        return False
    was, now = (sample(labels, doubt.line) for labels in (scene.evidence.predicted, scene.labels))
    corrected = {"type": (was != 0) & (was != now), "missing": was > now, "false": was == 0}
    return bool(corrected[_family(doubt.kind)].mean() > 0.5)


def _length(scene: Scene, doubt: Doubt) -> float:
    """As a share of the field of view's diameter."""
    steps = np.hypot(*np.diff(doubt.line, axis=0).T)
    return float(steps.sum() + 1) / scene.graph.diameter


def _family(kind: str) -> str:
    """The question that a kind of doubt asks."""
    return {"gap": "missing", "faint vessel": "missing", "island": "false"}.get(kind, "type")
