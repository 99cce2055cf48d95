"""Doubts about vessels that are labelled wider than the photograph shows them."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from napari_retina.editing.fitting import fit_segments
from napari_retina.editing.review.doubts import SHORTEST, Doubt
from napari_retina.editing.scene import Scene
from napari_retina.editing.segment_edges import read_segments
from napari_retina.vessels.junctions import Arm

LEAST_EXCESS = 0.001  # share of the field of view's diameter by which a vessel must be too wide


def too_wide(
    scene: Scene, vessels: list[list[Arm]], pause: Callable[[], object]
) -> Iterator[Doubt]:
    """Doubt each vessel for its segments whose edges lie well outside the photograph's."""
    graph = scene.graph
    readings = read_segments(scene, [arm.segment for vessel in vessels for arm in vessel], pause)
    least = max(1, LEAST_EXCESS * graph.diameter)
    wide = {segment for segment, reading in readings.items() if reading.excesses.mean() > least}
    for vessel in vessels:
        segments = [arm.segment for arm in vessel if arm.segment in wide]
        cells = [cell for arm in vessel if arm.segment in wide for cell in arm.cells]
        if len(cells) >= 2 * SHORTEST * graph.cells_across:
            excesses = np.concatenate([readings[segment].excesses for segment in segments])
            yield Doubt(
                kind="too wide",
                proposal="fit it to the photograph's edges",
                line=graph.skeleton.centres(cells),
                fix=partial(fit_segments, scene, segments),
                segments=segments,
                excess_width=float(excesses.mean()),
            )


def all_at_once(scene: Scene, doubts: list[Doubt]) -> Doubt:
    """Make one doubt of many, as labels that are too wide are usually so throughout."""
    if len(doubts) == 1:
        return doubts[0]
    segments = [segment for doubt in doubts for segment in doubt.segments]
    return Doubt(
        kind="too wide",
        proposal=f"fit these {len(doubts)} vessels to the photograph's edges",
        line=np.vstack([doubt.line for doubt in doubts]),
        fix=partial(fit_segments, scene, segments),
        segments=segments,
    )
