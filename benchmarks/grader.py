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

from napari_retina.editing.connect import connect
from napari_retina.editing.relabel import relabel
from napari_retina.editing.remove import remove
from napari_retina.editing.trace import trace
from napari_retina.vessels.classes import ARTERY, VEIN

RUNS_IN_VIEW = 40
JITTER = 2


@dataclass
class Gesture:
    name: str
    points: np.ndarray  # one for each click
    tool: Callable  # (scene, points) -> Edit
    gain: float = 0
    previewed_at: int = -1


def runs(mask):
    """The connected pieces of a mask, each as (n, 2) pixels."""
    pixels = np.argwhere(mask)
    piece = cv2.connectedComponents(mask.view(np.uint8))[1][tuple(pixels.T)]
    order = np.argsort(piece, kind="stable")
    return np.split(pixels[order], np.flatnonzero(np.diff(piece[order])) + 1) if len(pixels) else []


def landmarks(run):
    """One end, the middle and the other end."""

    def farthest(point):
        return run[np.hypot(*(run - point).T).argmax()]

    first = farthest(run.mean(axis=0))
    return first, run[np.hypot(*(run - run.mean(axis=0)).T).argmin()], farthest(first)


def one_click(name, point, tool, **settings):
    return Gesture(name, np.array([point]), lambda scene, at: tool(scene, tuple(at[0]), **settings))


def relabellings(run, kind):
    first, middle, last = landmarks(run)
    return [
        one_click("relabel", point, relabel, label=kind, scope=scope)
        for point, scope in [
            (middle, "segment"),
            (middle, "vessel"),
            *((point, "downstream") for point in (first, middle, last)),
        ]
    ]


def drawings(run, kind):
    first, middle, last = landmarks(run)
    return [
        one_click("connect", middle, connect, label=kind),
        Gesture("trace", np.array([first, last]), partial(trace, label=kind)),
        Gesture("trace", np.array([first, middle, last]), partial(trace, label=kind)),
    ]


def removals(run, _):
    return [one_click("remove", landmarks(run)[1], remove)]


def centreline_mistakes(labels, reference):
    """(run, type, function that lists the gestures for it)"""
    yield from ((run, 0, removals) for run in runs(reference.false(labels)))
    labelled = reference.near(labels)
    for kind in (ARTERY, VEIN):
        uncovered = reference.uncovered(labels, kind)
        yield from ((run, kind, relabellings) for run in runs(uncovered & labelled))
        yield from ((run, kind, drawings) for run in runs(uncovered & ~labelled))


def type_mistakes(labels, reference):
    wrong = reference.wrong_type(labels)
    for kind in (ARTERY, VEIN):
        yield from ((run, kind, relabellings) for run in runs(wrong & (reference.labels == kind)))


def correct(scene, reference, clicks, mistakes, gain_of, rng):
    """Yield (clicks so far, the gesture's name, the labels) after each gesture."""
    known, used = {}, 0
    while used < clicks:
        largest = sorted(mistakes(scene.labels, reference), key=lambda found: -len(found[0]))
        gestures = []
        for run, kind, list_gestures in largest[:RUNS_IN_VIEW]:
            key = (run.tobytes(), kind)
            if key not in known:
                known[key] = list_gestures(run, kind)
                for gesture in known[key]:
                    # A hopeful guess, so that only promising gestures need a preview.
                    gesture.gain = len(run) * (1.3 if gesture.name == "trace" else 2.5)
            gestures += [g for g in known[key] if len(g.points) <= clicks - used]

        while best := max(gestures, key=lambda g: g.gain / len(g.points), default=None):
            if best.previewed_at == used:
                break
            best.gain = gain_of(scene.labels, best.tool(scene, best.points))
            best.previewed_at = used
        if best is None or best.gain <= 0:
            return
        angles = rng.uniform(0, 2 * np.pi, len(best.points))
        misses = rng.uniform(1, JITTER, len(angles)) * np.array([np.sin(angles), np.cos(angles)])
        edit = best.tool(scene, best.points + misses.T)
        scene = scene.with_labels(edit.applied_to(scene.labels))
        used += len(best.points)
        yield used, best.name, scene.labels
