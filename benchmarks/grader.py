"""A simulated grader, who knows the reference but can only use the real tools.

The grader looks at the largest patches of pixel error, hovers each fitting tool over them, and
takes the gesture whose preview gains most for each click. The click itself lands up to two pixels
off, and whatever the tool then does stands. Choosing a tool, type, scope or amount is a key and
is not counted.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

import napari_retina as retina
from benchmarks.pixel_error import near
from napari_retina.vessels.classes import TYPES

PATCHES_IN_VIEW = 40
JITTER = 2  # pixels by which a click may miss
BESIDE = 0.004  # False pixels within this share of the diameter of a vessel are a wrong edge.

# A gesture is guessed to gain this many times its patch's size. The guess is too high, so that
# only promising gestures need a preview.
HOPE = {
    "trace": 2,
    "connect": 2,
    "faint vessels": 3,
    "relabel": 6,
    "type brush": 3,
    "remove": 2,
    "fit": 20,
    "width": 20,
}


@dataclass
class Candidate:
    """A gesture that the grader could make."""

    name: str
    points: np.ndarray  # one for each click
    tool: Callable  # (scene, points) -> Edit
    gain: float = 0
    previewed_at: int = -1  # clicks used when the gain was last measured


def patches(mask):
    """Return the largest connected pieces of a mask, each as (n, 2) pixels."""
    _, numbered, boxes, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    found = []
    for number in 1 + np.argsort(-boxes[1:, cv2.CC_STAT_AREA])[:PATCHES_IN_VIEW]:
        left, top, width, height, _ = boxes[number]
        in_box = numbered[top : top + height, left : left + width] == number
        found.append(np.argwhere(in_box) + np.array([top, left]))
    return found


def ends_and_middle(patch):
    """Return one end of a patch, its middle and its other end."""

    def distances_from(point):
        return np.hypot(*(patch - point).T)

    from_centre = distances_from(patch.mean(axis=0))
    first = patch[from_centre.argmax()]
    middle = patch[from_centre.argmin()]
    last = patch[distances_from(first).argmax()]
    return first, middle, last


def one_click(name, point, tool, **settings):
    def click(scene, points):
        return tool(scene, tuple(points[0]), **settings)

    return Candidate(name, np.array([point]), click)


def relabellings(patch, label):
    first, middle, last = ends_and_middle(patch)
    clicks = [
        (middle, "segment"),
        (middle, "vessel"),
        (first, "downstream"),
        (middle, "downstream"),
        (last, "downstream"),
    ]
    candidates = [
        one_click("relabel", at, retina.relabel, label=label, scope=scope) for at, scope in clicks
    ]
    # A straight stroke counts as two clicks, and the brush is about as wide as the patch.
    radius = len(patch) / (np.hypot(*(last - first)) + 1) / 2 + JITTER
    stroke = partial(retina.paint_type, radius=radius, label=label)
    return [*candidates, Candidate("type brush", np.array([first, last]), stroke)]


def drawings(patch, label):
    first, middle, last = ends_and_middle(patch)
    candidates = []
    for thicker in (0, 2):
        trace = partial(retina.trace, label=label, thicker=thicker)
        candidates += [
            one_click("connect", middle, retina.connect, label=label, thicker=thicker),
            Candidate("trace", np.array([first, last]), trace),
            Candidate("trace", np.array([first, middle, last]), trace),
        ]
    for threshold in (0.25, 0.1):
        more = partial(retina.threshold_region, threshold=threshold)
        candidates.append(Candidate("faint vessels", np.array([middle]), more))
    return candidates


def removals(patch, label):
    _, middle, _ = ends_and_middle(patch)
    return [one_click("remove", middle, retina.remove)]


def narrowings(patch, label):
    _, middle, _ = ends_and_middle(patch)
    candidates = []
    for scope in ("vessel", "downstream"):
        candidates.append(one_click("fit", middle, retina.fit, scope=scope))
        for steps in (-2, -4):
            thinner = one_click("width", middle, retina.change_width, steps=steps, scope=scope)
            candidates.append(thinner)
    return candidates


def mistakes(labels, reference):
    """Yield each large patch of error, its type, and the function that lists gestures for it."""
    is_labelled = near(labels, reference.slack)
    is_beside_vessel = near(reference.labels, BESIDE * reference.diameter)
    for label in TYPES:
        missed = reference.missed(labels, label)
        false = reference.false(labels, label) & ~reference.near_vessels
        for mask, list_candidates in (
            (missed & is_labelled, relabellings),
            (missed & ~is_labelled, drawings),
            (false & is_beside_vessel, narrowings),
            (false & ~is_beside_vessel, removals),
        ):
            for patch in patches(mask):
                yield patch, label, list_candidates


def candidates_in_view(found, known):
    """List the gestures for the largest mistakes. `known` keeps their gains between calls."""
    largest = sorted(found, key=lambda mistake: len(mistake[0]), reverse=True)
    candidates = []
    for patch, label, list_candidates in largest[:PATCHES_IN_VIEW]:
        key = (patch.tobytes(), label)
        if key not in known:
            known[key] = list_candidates(patch, label)
            for candidate in known[key]:
                candidate.gain = len(patch) * HOPE[candidate.name]
        candidates += known[key]
    return candidates


def best_candidate(scene, candidates, reference, used):
    """Preview the most promising gestures until one keeps its lead. Return None if none gains."""
    candidates = [candidate for candidate in candidates if candidate.gain > 0]
    while candidates:
        best = max(candidates, key=lambda candidate: candidate.gain / len(candidate.points))
        if best.previewed_at == used:
            return best if best.gain > 0 else None
        best.gain = reference.error_removed(scene.labels, best.tool(scene, best.points))
        best.previewed_at = used
    return None


def jittered(points, rng):
    angles = rng.uniform(0, 2 * np.pi, len(points))
    distances = rng.uniform(1, JITTER, len(points))
    return points + distances[:, None] * np.column_stack([np.sin(angles), np.cos(angles)])


def correct(scene, reference, clicks, rng):
    """Yield (clicks so far, the gesture's name, the labels) after each gesture."""
    known = {}
    used = 0
    # Enter applies this command, which counts as a click.
    fit_all = Candidate("fit all", np.zeros((1, 2)), lambda scene, _: retina.fit_all(scene), np.inf)
    while used < clicks:
        candidates = [fit_all, *candidates_in_view(mistakes(scene.labels, reference), known)]
        affordable = [one for one in candidates if len(one.points) <= clicks - used]
        best = best_candidate(scene, affordable, reference, used)
        if best is None:
            return
        edit = best.tool(scene, jittered(best.points, rng))
        scene = scene.with_labels(edit.applied_to(scene.labels))
        used += len(best.points)
        # Nobody makes the same gesture twice, whether it worked or missed.
        best.gain = 0
        yield used, best.name, scene.labels


def error_after_each_click(scene, reference, clicks, rng, clicks_by_tool):
    """Return the pixel error after 0 to `clicks` clicks, and count each tool's clicks."""
    remaining = np.full(clicks + 1, reference.error(scene.labels))
    previous_count = 0
    for count, name, labels in correct(scene, reference, clicks, rng):
        clicks_by_tool[name] += count - previous_count
        remaining[count:] = reference.error(labels)
        previous_count = count
    return remaining
