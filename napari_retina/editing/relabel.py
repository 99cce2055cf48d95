"""One click gives a vessel a type, or swaps it."""

from typing import Literal

from napari_retina.editing.edit import Edit, Point
from napari_retina.editing.recolour import recolour
from napari_retina.editing.scene import Scene
from napari_retina.errors import RetinaError
from napari_retina.vessels.classes import ARTERY, CROSSING, UNKNOWN, VEIN
from napari_retina.vessels.graph import VesselGraph
from napari_retina.vessels.junctions import Segment

Scope = Literal["segment", "vessel", "downstream"]


def relabel(scene: Scene, point: Point, label: int, scope: Scope = "vessel") -> Edit:
    """Make the vessel at a point an artery, a vein or unknown."""
    check_type(label)
    cell = scene.graph.cell_near(point)
    if cell is None:
        return Edit()
    return recolour(scene, in_scope(scene.graph, scene.graph.segment_at(cell), scope), label)


def swap(scene: Scene, point: Point, scope: Scope = "vessel") -> Edit:
    """Give the vessel the opposite of the type that it has at the point."""
    cell = scene.graph.cell_near(point)
    if cell is None:
        return Edit()
    present = scene.type_of([cell])
    if present == CROSSING:
        present = scene.type_of(scene.graph.segment_at(cell).cells)
    return relabel(scene, point, CROSSING - present, scope) if present < CROSSING else Edit()


def in_scope(graph: VesselGraph, segment: Segment, scope: Scope) -> list[Segment]:
    if scope == "segment":
        return [segment]
    if scope == "vessel":
        return [arm.segment for arm in graph.vessel(segment)]
    if scope == "downstream":
        return graph.downstream(segment)
    raise RetinaError(f"'{scope}' is no scope; choose segment, vessel or downstream")


def check_type(label: int) -> None:
    if label not in (ARTERY, VEIN, UNKNOWN):
        raise RetinaError("Choose artery, vein or unknown. This tool marks crossings by itself.")
