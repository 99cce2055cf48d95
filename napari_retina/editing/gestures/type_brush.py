"""A stroke along a vessel gives it a type, and leaves the background as it is."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from napari_retina.editing.edit import Edit, Point, flat_indices
from napari_retina.editing.recolour import check_type, recolour
from napari_retina.editing.scene import Scene
from napari_retina.editing.strokes import brush_footprint, tangents
from napari_retina.editing.tool import Tool
from napari_retina.vessels.junctions import Segment
from napari_retina.vessels.skeleton import Skeleton

LEAST_ALIGNMENT = np.cos(np.radians(35))  # between a stroke and a vessel that it follows


def paint_type(scene: Scene, stroke: Sequence[Point], radius: float, label: int) -> Edit:
    """Give a type to the vessel pixels under a brush stroke.

    A stroke that follows a vessel spares the vessels that it meets on the way. A dab or a scribble
    changes every vessel pixel under it. The background never changes.

    Parameters
    ----------
    scene : Scene
        The photograph and its labels.
    stroke : sequence of (float, float)
        The (row, column) points that the mouse passed, in the photograph's pixels.
    radius : float
        The brush's radius, in the photograph's pixels.
    label : {ARTERY, VEIN, UNKNOWN}
        The type to give.

    Returns
    -------
    Edit
        The change, which is empty if the stroke touches no vessel.

    Raises
    ------
    RetinaError
        If `label` is none of those above.

    Examples
    --------
    >>> import napari_retina as retina
    >>> import numpy as np
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> labels = np.zeros((1411, 1411), np.uint8)
    >>> labels[700:708, 600:900] = retina.ARTERY
    >>> scene = retina.Scene.of(PHOTOGRAPH, labels, landmarks=retina.Landmarks())
    >>> edit = retina.paint_type(scene, [(703, 600), (703, 700)], 10, retina.VEIN)
    >>> edit.applied_to(labels)[703, [650, 850]].tolist()
    [2, 1]
    """
    check_type(label)
    labels, skeleton = scene.labels, scene.graph.skeleton
    path, pixels = brush_footprint(stroke, radius, labels.shape)
    rows, cols = pixels.T
    rows, cols = pixels[labels[rows, cols] > 0].T
    under_brush = flat_indices(rows, cols, labels)

    touched = np.unique(skeleton.owner.ravel()[skeleton.cells_of(rows, cols)])
    segments = list(scene.graph.segments_of(touched.tolist()))
    followed = _followed_cells(skeleton, segments, touched, path, radius)
    is_dab_or_scribble = len(followed) * skeleton.step < max(2 * radius, len(path) / 4)
    if is_dab_or_scribble:
        return Edit.of(labels, under_brush, np.full(len(under_brush), label))

    edit = recolour(scene, segments, label, only=np.array(followed))
    changed = flat_indices(edit.rows, edit.cols, labels)
    is_under_brush = np.isin(changed, under_brush)
    return Edit.of(labels, changed[is_under_brush], edit.values[is_under_brush])


def _followed_cells(
    skeleton: Skeleton,
    segments: list[Segment],
    touched: np.ndarray,
    path: np.ndarray,
    radius: float,
) -> list[int]:
    """Return those of the touched centreline cells at which a vessel runs along the stroke."""
    stroke_directions = tangents(path, int(2 * radius) + 4)
    path_tree = KDTree(path)
    followed = []
    for segment in segments:
        points = skeleton.centres(segment.cells)
        _, nearest = path_tree.query(points)
        cosines = (tangents(points, 5) * stroke_directions[nearest]).sum(axis=1)
        is_followed = np.isin(segment.cells, touched) & (np.abs(cosines) > LEAST_ALIGNMENT)
        followed += np.array(segment.cells)[is_followed].tolist()
    return followed


TOOL = Tool(
    name="type brush",
    key="B",
    help="Drag along a vessel to recolour it. The background stays as it is.",
    edit=lambda scene, gesture: paint_type(scene, gesture.points, gesture.radius, gesture.label),
    mouse="drag",
)
