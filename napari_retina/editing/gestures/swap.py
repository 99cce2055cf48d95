"""One click turns an artery into a vein, or a vein into an artery."""

from napari_retina.editing.edit import Edit, Point
from napari_retina.editing.gestures.relabel import relabel
from napari_retina.editing.scene import Scene
from napari_retina.editing.tool import Scope, Tool
from napari_retina.vessels.classes import CROSSING, TYPES, opposite_type


def swap(scene: Scene, point: Point, scope: Scope = "vessel") -> Edit:
    """Give a vessel the opposite of the type that it has at a point.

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
        The change, which is empty if there is no artery or vein at the point.

    Examples
    --------
    >>> import napari_retina as retina
    >>> import numpy as np
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> labels = np.zeros((1411, 1411), np.uint8)
    >>> labels[700:708, 600:900] = retina.ARTERY
    >>> scene = retina.Scene.of(PHOTOGRAPH, labels, landmarks=retina.Landmarks())
    >>> swapped = retina.swap(scene, (703, 750)).applied_to(labels)
    >>> print(swapped[703, 610] == retina.VEIN)
    True
    """
    cell = scene.graph.cell_near(point)
    if cell is None:
        return Edit()
    present_type = scene.type_of([cell])
    if present_type == CROSSING:
        present_type = scene.type_of(scene.graph.segment_at(cell).cells)
    if present_type not in TYPES:
        return Edit()
    return relabel(scene, point, opposite_type(present_type), scope)


TOOL = Tool(
    name="swap",
    key="S",
    help="Click an artery to make it a vein, or the reverse.",
    edit=lambda scene, gesture: swap(scene, gesture.points[0], gesture.scope),
    uses_class=False,
    nothing_to_do="No artery or vein here.",
)
