"""One click gives a vessel a type."""

import numpy as np

from napari_retina.editing.edit import Edit, Point
from napari_retina.editing.following import Follower
from napari_retina.editing.recolour import check_type, recolour
from napari_retina.editing.scene import Scene
from napari_retina.editing.steps import Walk
from napari_retina.editing.tool import Scope, Tool
from napari_retina.errors import RetinaError
from napari_retina.vessels.junctions import cells_along


def relabel(scene: Scene, point: Point, label: int, scope: Scope = "vessel") -> Edit:
    """Make the vessel at a point an artery, a vein or unknown.

    A vessel that it crosses keeps its type, and the overlap becomes a crossing if the two differ.
    The change never turns back towards the optic disc, and stops at vessels that only touch this
    one. Those are told by their shape, by their present labels and by the scene's prediction.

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
    follower = Follower(scene, cell, label)
    walks = walks_in_scope(follower, scope)
    cells = np.array(cells_along(walk.piece for walk in walks))
    segments = dict.fromkeys(walk.arm.segment for walk in walks)
    return recolour(scene, segments, label, only=cells, leaning=follower.leaning)


def walks_in_scope(follower: Follower, scope: Scope) -> list[Walk]:
    """Follow a clicked vessel as far as a scope reaches."""
    if scope == "segment":
        return follower.along_segment()
    if scope == "vessel":
        return follower.along_vessel()
    if scope == "downstream":
        return follower.downstream()
    raise RetinaError(f"'{scope}' is no scope; choose segment, vessel or downstream")


TOOL = Tool(
    name="relabel",
    key="R",
    help="Click a vessel to give it the chosen type.",
    edit=lambda scene, gesture: relabel(scene, gesture.points[0], gesture.label, gesture.scope),
)
