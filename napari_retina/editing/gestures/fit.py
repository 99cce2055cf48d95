"""One click moves a vessel's edges to where the photograph shows them."""

from napari_retina.editing.edit import Edit, Point
from napari_retina.editing.fitting import fit_segments
from napari_retina.editing.following import Follower
from napari_retina.editing.gestures.relabel import walks_in_scope
from napari_retina.editing.scene import Scene
from napari_retina.editing.tool import Scope, Tool
from napari_retina.vessels.classes import UNKNOWN


def fit(scene: Scene, point: Point, scope: Scope = "vessel") -> Edit:
    """Fit the vessel at a point to the photograph's edges.

    It is drawn again, smooth and centred, with the widths that the measures read. It keeps its
    type and its branches. A segment whose edges the photograph does not show stays as it is.

    Parameters
    ----------
    scene : Scene
        The photograph and its labels.
    point : (float, float)
        The (row, column) of the click, in the photograph's pixels. It may miss the vessel by 0.8%
        of the field of view's diameter.
    scope : {"segment", "vessel", "downstream"}
        How far the change reaches, as for `relabel`.

    Returns
    -------
    Edit
        The change, which is empty if there is no vessel at the point, or no edge shows there.

    Examples
    --------
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> scene = retina.Scene.of(PHOTOGRAPH, retina.segment(PHOTOGRAPH))
    >>> len(retina.fit(scene, (932, 246))) > 100
    True
    """
    cell = scene.graph.cell_near(point)
    if cell is None:
        return Edit()
    walks = walks_in_scope(Follower(scene, cell, UNKNOWN), scope)
    return fit_segments(scene, dict.fromkeys(walk.arm.segment for walk in walks))


TOOL = Tool(
    name="fit",
    key="I",
    help="Click a vessel to move its edges to where the photograph shows them.",
    edit=lambda scene, gesture: fit(scene, gesture.points[0], gesture.scope),
    uses_class=False,
    nothing_to_do="There is no vessel here, or the photograph does not show its edges.",
)
