"""The labelled vessels that a new vessel meets at its ends."""

from typing import NamedTuple

import numpy as np

from napari_retina.editing.scene import Scene
from napari_retina.editing.strokes import lengths
from napari_retina.vessels.classes import TYPES

NEARBY = 15  # The joined vessel's type and width are read this many cells to either side.


class Join(NamedTuple):
    """A labelled vessel at one end of a new one. Lengths are in the photograph's pixels."""

    point: np.ndarray  # the nearest on its centreline
    label: int
    width: float
    is_at_tip: bool
    length: float  # of its segment, as a share of the field of view's diameter


def join_at(scene: Scene, point: np.ndarray) -> Join | None:
    """Describe the labelled vessel that is within a click's reach of a point, if there is one."""
    graph, skeleton = scene.graph, scene.graph.skeleton
    cell = graph.cell_near(tuple(point))
    if cell is None:
        return None
    segment = graph.segment_at(cell)
    axis_cell = skeleton.owner.item(cell)
    index = int(lengths(skeleton.centres(segment.cells) - point).argmin())
    nearby = segment.cells[max(0, index - NEARBY) : index + NEARBY]
    is_at_tip = any(
        graph.junction(arm) is None and axis_cell in arm.cells[: arm.reach + 5]
        for arm in segment.ends
    )
    # The skeleton's radius runs to the middle of a background cell, which is past the wall.
    width = (2 * np.mean(skeleton.radius.flat[nearby]) - 1) * skeleton.step
    return Join(
        point=skeleton.centres([axis_cell])[0],
        label=scene.type_of(nearby),
        width=float(width),
        is_at_tip=is_at_tip,
        length=len(segment) / graph.cells_across,
    )


def joined_type(joins: list[Join | None]) -> int | None:
    """Return the type of the arteries or veins that are joined.

    If they differ, continuing a tip counts more than meeting a side, and then the longer one wins.
    """
    typed = [join for join in joins if join and join.label in TYPES]
    if not typed:
        return None
    return max(typed, key=lambda join: (join.is_at_tip, join.length)).label
