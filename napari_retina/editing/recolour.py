"""Giving a stretch of centreline another class, and keeping its junctions right."""

from collections.abc import Iterable

import numpy as np

from napari_retina.editing.edit import Edit
from napari_retina.editing.scene import Scene
from napari_retina.vessels.classes import BACKGROUND, CROSSING, UNKNOWN
from napari_retina.vessels.junctions import Junction, Segment

WALL = 0.6  # cells by which a vessel may stand outside its straight tube in a junction

# A cell's fate is a class, or IF_CROSSING + the class that only its crossing pixels take, or KEEP.
IF_CROSSING = 5
KEEP = IF_CROSSING + CROSSING
OUTCOME = np.array(  # by fate and present class
    [[0, new, new, new, new] for new in range(5)] + [[0, 1, 2, new, 4] for new in range(5)],
    np.uint8,
)


def recolour(
    scene: Scene, segments: Iterable[Segment], label: int, only: np.ndarray | None = None
) -> Edit:
    """Give `label`, which may be background, to segments or to `only` these centreline cells."""
    graph, skeleton, segments = scene.graph, scene.graph.skeleton, list(segments)
    chosen = np.zeros(skeleton.mask.size, bool)
    chosen[[cell for segment in segments for cell in segment.cells] if only is None else only] = (
        True
    )

    fates = np.full(chosen.size, KEEP, np.uint8)
    cells, owners = skeleton.vessel_cells
    fates[cells[chosen[owners]]] = label
    ends = (end for segment in segments for end in segment.ends)
    for junction in dict.fromkeys(filter(None, map(graph.junction, ends))):
        mine = np.array([chosen[arm.sample[0]] for arm in junction.arms])
        fates[junction.zone[0]] = _fates_in(junction, mine, label, scene)

    cells = cells[fates[cells] != KEEP]
    pixels = skeleton.pixels(cells, scene.labels.shape)
    values = OUTCOME[fates[cells, None], scene.labels.ravel()[pixels]]
    return Edit.of(scene.labels, pixels.ravel(), values.ravel())


def _fates_in(junction: Junction, mine: np.ndarray, label: int, scene: Scene) -> np.ndarray | int:
    """`mine` marks the arms that take the label."""
    if mine.all():
        return label
    if not mine.any():
        return KEEP
    outside = junction.zone[1]
    inside = outside < WALL
    pairs = [junction.pair_of(arm) for arm in junction.arms]
    passes = np.array([pair is not None for pair in pairs])
    types = np.array(
        [
            label if own else scene.type_of(a.sample)
            for a, own in zip(junction.arms, mine, strict=True)
        ]
    )

    # A cell goes to the nearest arm, but a branch gets nothing from inside its parent.
    claim = outside - 1e3 * (inside & passes[:, None])
    if label == BACKGROUND:
        claim -= 1e4 * (inside & ~mine[:, None])  # removing never bites into what stays
    winner = claim.argmin(axis=0)
    fates = np.where(mine[winner], label, IF_CROSSING + types[winner])
    if label == BACKGROUND:
        return np.where(mine[winner] | inside[mine].any(axis=0), fates, KEEP)

    for own in np.flatnonzero(mine & passes):
        for other in np.flatnonzero(~mine & passes):
            if pairs[other] is not pairs[own]:
                fates[inside[own] & inside[other]] = (label | types[other]) & CROSSING or UNKNOWN
    # Where two other vessels cross each other, nothing has changed.
    crossed = {pairs[index] for index in np.flatnonzero(~mine & passes)}
    if len(crossed) > 1:
        fates[~mine[winner] & ~inside[mine & passes].any(axis=0)] = KEEP
    return fates
