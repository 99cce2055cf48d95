"""One click removes a false segment, or a whole island."""

from napari_retina.editing.edit import Edit, Point
from napari_retina.editing.recolour import recolour
from napari_retina.editing.scene import Scene
from napari_retina.vessels.classes import BACKGROUND

ISLAND = 0.08  # longest centreline of one, as a share of the field of view's diameter


def remove(scene: Scene, point: Point) -> Edit:
    graph = scene.graph
    cell = graph.cell_near(point)
    if cell is None:
        return Edit()
    segment = graph.segment_at(cell)
    island = graph.connected(segment, ISLAND * graph.cells_across)
    return recolour(scene, island or [segment], BACKGROUND)
