"""One click gives a vessel a type."""

from napari_retina.editing.edit import Edit, Point
from napari_retina.editing.recolour import check_type, recolour
from napari_retina.editing.scene import Scene
from napari_retina.editing.tool import Scope, Tool
from napari_retina.errors import RetinaError
from napari_retina.vessels.flow import downstream
from napari_retina.vessels.graph import VesselGraph
from napari_retina.vessels.junctions import Segment


def relabel(scene: Scene, point: Point, label: int, scope: Scope = "vessel") -> Edit:
    """Make the vessel at a point an artery, a vein or unknown.

    A vessel that it crosses keeps its type, and the overlap becomes a crossing if the two differ.

    Parameters
    ----------
    scene : Scene
        The photograph and its labels.
    point : (float, float)
        The (row, column) of the click, in the photograph's pixels. It may miss the vessel by 0.8%
        of the field of view's diameter.
    label : {ARTERY, VEIN, UNKNOWN}
        The type to give.
    scope : {"segment", "vessel", "downstream"}
        How far the change reaches: from one junction or tip to the next; along the whole vessel,
        without its branches; or over the segment and all that it feeds, away from the optic disc.

    Returns
    -------
    Edit
        The change, which is empty if there is no vessel at the point.

    Raises
    ------
    RetinaError
        If `label` or `scope` is none of those above.

    Examples
    --------
    >>> import napari_retina as retina
    >>> import numpy as np
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> labels = np.zeros((1411, 1411), np.uint8)
    >>> labels[700:708, 600:900] = retina.UNKNOWN
    >>> scene = retina.Scene.of(PHOTOGRAPH, labels, landmarks=retina.Landmarks())
    >>> edit = retina.relabel(scene, (703, 750), retina.VEIN)
    >>> np.unique(edit.applied_to(labels)).tolist()
    [0, 2]
    """
    check_type(label)
    cell = scene.graph.cell_near(point)
    if cell is None:
        return Edit()
    clicked = scene.graph.segment_at(cell)
    return recolour(scene, _segments_in_scope(scene.graph, clicked, scope), label)


def _segments_in_scope(graph: VesselGraph, segment: Segment, scope: Scope) -> list[Segment]:
    if scope == "segment":
        return [segment]
    if scope == "vessel":
        return [arm.segment for arm in graph.vessel(segment)]
    if scope == "downstream":
        return downstream(graph, segment)
    raise RetinaError(f"'{scope}' is no scope; choose segment, vessel or downstream")


TOOL = Tool(
    name="relabel",
    key="R",
    help="Click a vessel to give it the chosen type.",
    edit=lambda scene, gesture: relabel(scene, gesture.points[0], gesture.label, gesture.scope),
)
