"""Doubts about whether a vessel is an artery or a vein."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, groupby
from typing import NamedTuple

import numpy as np

from napari_retina.editing.recolour import recolour
from napari_retina.editing.review.doubts import SHORTEST, Doubt
from napari_retina.editing.scene import Scene
from napari_retina.vessels.classes import ARTERY, CLASS_NAMES, TYPES, VEIN, opposite_type
from napari_retina.vessels.junctions import Arm, Junction, Pair, Segment, cells_along

LEAST_MARGIN = 0.5  # of one type's probability over the other's; a smaller one is worth a look
PROPOSALS = {ARTERY: "make it an artery", VEIN: "make it a vein"}


class _Run(NamedTuple):
    """A part of a vessel that has one type."""

    label: int
    cells: list[int]
    segments: list[Segment]


def type_changes(scene: Scene, vessel: list[Arm]) -> Iterator[Doubt]:
    """Doubt each run of one type along a vessel that also has the other type."""
    cells = cells_along(vessel)
    segment_of_cell = [arm.segment for arm in vessel for _ in arm.cells]
    classes = scene.classes(cells)
    class_lengths = np.bincount(classes, minlength=len(CLASS_NAMES))
    shortest = SHORTEST * scene.graph.cells_across
    typed_indices = np.flatnonzero((classes == ARTERY) | (classes == VEIN)).tolist()
    for label, group in groupby(typed_indices, key=classes.item):
        indices = list(group)
        opposing_cells = class_lengths[opposite_type(label)]
        if min(len(indices), opposing_cells) < shortest:
            continue
        # Only a model can speak against the type that most of a vessel has.
        is_majority = len(indices) >= 2 * opposing_cells
        if is_majority and not scene.evidence.has_type_probabilities:
            continue
        segments = _segments_to_fix([segment_of_cell[index] for index in indices])
        run = _Run(label, [cells[index] for index in indices], segments)
        yield _doubt_type(scene, "type change", run, opposing_cells)


def low_confidence(scene: Scene, segment: Segment) -> Iterator[Doubt]:
    """Doubt a segment of whose type the model is unsure."""
    if not scene.evidence.has_type_probabilities:
        return
    label = scene.type_of(segment.cells)
    line = scene.graph.skeleton.centres(segment.cells)
    if label in TYPES and scene.evidence.type_margin(label, line).mean() < LEAST_MARGIN:
        run = _Run(label, segment.cells, [segment])
        yield _doubt_type(scene, "low confidence", run, opposing_cells=0)


def mottled(scene: Scene, segment: Segment) -> Iterator[Doubt]:
    """Doubt the rarer type in a segment that has both, be it in patches or as a crossing."""
    first, last = segment.ends
    # A crossing at either end belongs to the junction there.
    inner = segment.cells[2 * first.reach : len(segment) - 2 * last.reach]
    classes = scene.classes(inner)
    for label in TYPES:
        doubted = int(np.count_nonzero(classes & label))
        opposing = int(np.count_nonzero(classes & opposite_type(label)))
        if SHORTEST * scene.graph.cells_across / 3 <= doubted <= opposing:
            run = _Run(label, segment.cells, [segment])
            yield _doubt_type(scene, "mottled vessel", run, opposing)


def mixed_branches(scene: Scene, junction: Junction) -> Iterator[Doubt]:
    """Doubt each artery that branches off a vein, and each vein that branches off an artery."""
    for arm, parent in junction.parents.items():
        branch = _run_from(scene, arm)
        if branch.label not in TYPES:
            continue
        halves = [_run_from(scene, half) for half in parent]
        if all(half.label == opposite_type(branch.label) for half in halves):
            opposing_cells = sum(len(half.cells) for half in halves)
            yield _doubt_type(scene, "mixed branch", branch, opposing_cells)


def same_type_crossings(scene: Scene, junction: Junction) -> Iterator[Doubt]:
    """Doubt the shorter of two crossing vessels of one type, as a type rarely crosses itself."""
    for first_pair, second_pair in combinations(junction.pairs, 2):
        first = _run_through(scene, first_pair)
        second = _run_through(scene, second_pair)
        if first is None or second is None:
            continue
        if first.label in TYPES and first.label == second.label:
            shorter, longer = sorted([first, second], key=lambda run: len(run.cells))
            yield _doubt_type(scene, "same-type crossing", shorter, len(longer.cells))


def _segments_to_fix(segment_of_cell: list[Segment]) -> list[Segment]:
    """Return the segments of which a run covers more than a fifth, or else its first segment."""
    covered = []
    for segment, cells in groupby(segment_of_cell):
        if len(list(cells)) > len(segment) / 5:
            covered.append(segment)
    return covered or [segment_of_cell[0]]


def _run_from(scene: Scene, arm: Arm) -> _Run:
    """Follow a vessel away from a junction for as long as it keeps its type."""
    label = scene.type_of(arm.cells)
    arms = []
    for onward in scene.graph.onward(arm):
        if scene.type_of(onward.cells) != label:
            break
        arms.append(onward)
    return _Run(label, cells_along(arms), [part.segment for part in arms])


def _run_through(scene: Scene, pair: Pair) -> _Run | None:
    """Follow a vessel both ways from a junction. Return None if it changes its type there."""
    behind = _run_from(scene, pair[0])
    ahead = _run_from(scene, pair[1])
    if behind.label != ahead.label:
        return None
    return _Run(behind.label, behind.cells[::-1] + ahead.cells, behind.segments + ahead.segments)


def _doubt_type(scene: Scene, kind: str, run: _Run, opposing_cells: int) -> Doubt:
    """Make the doubt whose fix gives a run the other type."""
    skeleton = scene.graph.skeleton
    new_type = opposite_type(run.label)
    return Doubt(
        kind=kind,
        proposal=PROPOSALS[new_type],
        line=skeleton.centres(run.cells),
        fix=partial(recolour, scene, run.segments, new_type),
        present_type=run.label,
        opposing_length=opposing_cells * skeleton.step,
        segments=run.segments,
    )
