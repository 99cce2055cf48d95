"""One click removes a false segment, or a whole island."""

from napari_retina.editing.edit import Edit, Point
from napari_retina.editing.recolour import recolour
from napari_retina.editing.scene import Scene
from napari_retina.editing.tool import Tool
from napari_retina.vessels.classes import BACKGROUND
from napari_retina.vessels.graph import VesselGraph
from napari_retina.vessels.junctions import Segment

LONGEST_ISLAND = 0.08  # length of its centreline, as a share of the field of view's diameter


def remove(scene: Scene, point: Point) -> Edit:
    """Remove the segment at a point, or the whole island that it is a part of.

    An island is a piece that touches no other vessel, and whose centreline is shorter than 8% of
    the field of view's diameter. The vessels that a removed segment joins or crosses stay whole.

    Parameters
    ----------
    scene : Scene
        The photograph and its labels.
    point : (float, float)
        The (row, column) of the click, in the photograph's pixels. It may miss the vessel by 0.8%
        of the field of view's diameter.

    Returns
    -------
    Edit
        The change, which is empty if there is no vessel at the point.

    Examples
    --------
    >>> import napari_retina as retina
    >>> import numpy as np
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> labels = np.zeros((1411, 1411), np.uint8)
    >>> labels[700:704, 600:640] = retina.VEIN
    >>> scene = retina.Scene.of(PHOTOGRAPH, labels, landmarks=retina.Landmarks())
    >>> len(retina.remove(scene, (701, 620)))
    160
    """
    cell = scene.graph.cell_near(point)
    if cell is None:
        return Edit()
    segment = scene.graph.segment_at(cell)
    island = island_of(scene.graph, segment)
    return recolour(scene, island or [segment], BACKGROUND)


def island_of(graph: VesselGraph, segment: Segment) -> list[Segment] | None:
    """Return the segments of the island that a segment is on, or None if it is on a larger tree."""
    return graph.connected(segment, LONGEST_ISLAND * graph.cells_across)


TOOL = Tool(
    name="remove",
    key="D",
    help="Click a false segment or island to delete it.",
    edit=lambda scene, gesture: remove(scene, gesture.points[0]),
    uses_class=False,
    nothing_to_do="No vessel here.",
)
