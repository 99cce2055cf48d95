"""A simulated grader, who knows the reference but can only use the real tools.

The grader looks at the largest runs of error, hovers each fitting tool over them, and takes the
gesture whose preview gains most for each click. The click itself lands up to two pixels off, and
whatever the tool then does stands. Choosing a tool, type or scope is a key and is not counted.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from napari_retina.editing.gestures.connect import connect
from napari_retina.editing.gestures.relabel import relabel
from napari_retina.editing.gestures.remove import remove
from napari_retina.editing.gestures.trace import trace
from napari_retina.vessels.classes import BACKGROUND, TYPES

RUNS_IN_VIEW = 40
JITTER = 2  # pixels by which a click may miss


@dataclass
class Candidate:
    """A gesture that the grader could make."""

    name: str
    points: np.ndarray  # one for each click
    tool: Callable  # (scene, points) -> Edit
    gain: float = 0
    previewed_at: int = -1  # clicks used when the gain was last measured


def runs(mask):
    """Return the connected pieces of a mask, each as (n, 2) pixels."""
    pixels = np.argwhere(mask)
    if not len(pixels):
        return []
    _, numbered = cv2.connectedComponents(mask.view(np.uint8))
    pieces = numbered[tuple(pixels.T)]
    order = np.argsort(pieces, kind="stable")
    starts = np.flatnonzero(np.diff(pieces[order])) + 1
    return np.split(pixels[order], starts)


def ends_and_middle(run):
    """Return one end of a run, its middle and its other end."""

    def distances_from(point):
        return np.hypot(*(run - point).T)

    from_centre = distances_from(run.mean(axis=0))
    first = run[from_centre.argmax()]
    middle = run[from_centre.argmin()]
    last = run[distances_from(first).argmax()]
    return first, middle, last


def one_click(name, point, tool, **settings):
    def click(scene, points):
        return tool(scene, tuple(points[0]), **settings)

    return Candidate(name, np.array([point]), click)


def relabellings(run, label):
    first, middle, last = ends_and_middle(run)
    clicks = [
        (middle, "segment"),
        (middle, "vessel"),
        (first, "downstream"),
        (middle, "downstream"),
        (last, "downstream"),
    ]
    return [one_click("relabel", at, relabel, label=label, scope=scope) for at, scope in clicks]


def drawings(run, label):
    first, middle, last = ends_and_middle(run)
    return [
        one_click("connect", middle, connect, label=label),
        Candidate("trace", np.array([first, last]), partial(trace, label=label)),
        Candidate("trace", np.array([first, middle, last]), partial(trace, label=label)),
    ]


def removals(run, label):
    _, middle, _ = ends_and_middle(run)
    return [one_click("remove", middle, remove)]


def centreline_mistakes(labels, reference):
    """Yield each run of error, its right class, and the function that lists gestures for it."""
    for run in runs(reference.false(labels)):
        yield run, BACKGROUND, removals
    labelled = reference.near(labels)
    for label in TYPES:
        uncovered = reference.uncovered(labels, label)
        for run in runs(uncovered & labelled):
            yield run, label, relabellings
        for run in runs(uncovered & ~labelled):
            yield run, label, drawings


def type_mistakes(labels, reference):
    """Yield the runs of the wrong type, in the form of `centreline_mistakes`."""
    wrong = reference.wrong_type(labels)
    for label in TYPES:
        for run in runs(wrong & (reference.labels == label)):
            yield run, label, relabellings


def candidates_in_view(mistakes, known):
    """List the gestures for the largest mistakes. `known` keeps their gains between calls."""
    largest = sorted(mistakes, key=lambda mistake: len(mistake[0]), reverse=True)
    candidates = []
    for run, label, list_candidates in largest[:RUNS_IN_VIEW]:
        key = (run.tobytes(), label)
        if key not in known:
            known[key] = list_candidates(run, label)
            for candidate in known[key]:
                # The first guess is too high, so that only promising gestures need a preview.
                candidate.gain = len(run) * (1.3 if candidate.name == "trace" else 2.5)
        candidates += known[key]
    return candidates


def best_candidate(scene, candidates, gain_of, used):
    """Preview the most promising gestures until one keeps its lead. Return None if none gains."""
    while candidates:
        best = max(candidates, key=lambda candidate: candidate.gain / len(candidate.points))
        if best.previewed_at == used:
            return best if best.gain > 0 else None
        best.gain = gain_of(scene.labels, best.tool(scene, best.points))
        best.previewed_at = used
    return None


def jittered(points, rng):
    angles = rng.uniform(0, 2 * np.pi, len(points))
    distances = rng.uniform(1, JITTER, len(points))
    return points + distances[:, None] * np.column_stack([np.sin(angles), np.cos(angles)])


def correct(scene, reference, clicks, mistakes, gain_of, rng):
    """Yield (clicks so far, the gesture's name, the labels) after each gesture."""
    known = {}
    used = 0
    while used < clicks:
        candidates = candidates_in_view(mistakes(scene.labels, reference), known)
        affordable = [one for one in candidates if len(one.points) <= clicks - used]
        best = best_candidate(scene, affordable, gain_of, used)
        if best is None:
            return
        edit = best.tool(scene, jittered(best.points, rng))
        scene = scene.with_labels(edit.applied_to(scene.labels))
        used += len(best.points)
        yield used, best.name, scene.labels
