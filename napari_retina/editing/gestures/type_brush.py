"""A stroke along a vessel gives it a type, and leaves the background as it is."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from napari_retina.editing.edit import Edit, Point, flat_indices
from napari_retina.editing.recolour import NEW_CLASS, check_type, recolour, rule_for_neighbour
from napari_retina.editing.scene import Scene
from napari_retina.editing.sides import leanings, neighbours_cells
from napari_retina.editing.strokes import brush_footprint, evenly_spaced, lengths, tangents
from napari_retina.editing.tool import Tool
from napari_retina.vessels.classes import CROSSING
from napari_retina.vessels.graph import VesselGraph
from napari_retina.vessels.junctions import Segment

LEAST_ALIGNMENT = np.cos(np.radians(35))  # between a stroke and a vessel that it follows


def paint_type(scene: Scene, stroke: Sequence[Point], radius: float, label: int) -> Edit:
    """Give a type to the vessel pixels under a brush stroke.

    A stroke that follows a vessel spares the vessels that it meets on the way. A dab or a scribble
    changes every vessel pixel under it. The background never changes. A stroke down the middle of a
    vessel paints its whole width, however small the brush is.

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
    radius = _from_wall_to_wall(scene, evenly_spaced(np.array(stroke, float), 1), radius)
    path, pixels = brush_footprint(stroke, radius, labels.shape)
    rows, cols = pixels.T
    rows, cols = pixels[labels[rows, cols] > 0].T
    under_brush = flat_indices(rows, cols, labels)

    is_dab = len(path) < 2 * radius
    is_scribble = np.ptp(path, axis=0).max() < len(path) / 3
    if is_dab or is_scribble or not len(under_brush):
        return Edit.of(labels, under_brush, np.full(len(under_brush), label))

    cells = skeleton.cells_of(rows, cols)
    followed = _followed_segments(scene.graph, np.unique(skeleton.owner.take(cells)), path, radius)
    present = labels[rows, cols]
    leaning = _leaning_under(scene, path)
    if followed:
        values = recolour(scene, followed, label).applied_to(labels)[rows, cols]
        # On the disc the graph loses vessels in one clump, and only the stroke shows their course.
        is_missed = _covered_on_disc(scene.graph, followed, path, cells) & (values == present)
        values[is_missed & (present != CROSSING)] = label
    else:
        values = np.full(len(cells), label)

    spared = neighbours_cells(scene, np.unique(cells[values == label]), leaning)
    is_spared = np.isin(cells, spared)
    values[is_spared] = NEW_CLASS[rule_for_neighbour(label, leaning), present[is_spared]]
    return Edit.of(labels, under_brush, values)


def _from_wall_to_wall(scene: Scene, path: np.ndarray, radius: float) -> float:
    """Widen a brush that runs down the middle of a wider vessel, as it would paint a stripe."""
    skeleton = scene.graph.skeleton
    cells = _cells_under(scene, path)
    if len(cells) < 0.8 * len(path):
        return radius
    from_wall = skeleton.step * np.median(skeleton.radius.take(cells))
    vessel_radius = skeleton.step * np.median(skeleton.radius.take(skeleton.owner.take(cells)))
    # A stroke along one side may be meant for one of two vessels that lie together.
    is_along_middle = from_wall > 0.6 * vessel_radius and len(path) > 4 * vessel_radius
    return max(radius, 1.6 * vessel_radius) if is_along_middle else radius


def _cells_under(scene: Scene, path: np.ndarray) -> np.ndarray:
    """Return the cell of each of a path's points that is on a vessel."""
    rows, cols = np.clip(np.rint(path), 0, np.subtract(scene.labels.shape, 1)).astype(int).T
    return scene.graph.skeleton.cells_of(rows, cols)[scene.labels[rows, cols] > 0]


def _followed_segments(
    graph: VesselGraph, touched: np.ndarray, path: np.ndarray, radius: float
) -> list[Segment]:
    """Return the segments that run along the stroke, with no other such one nearer to it."""
    skeleton = graph.skeleton
    stroke_directions = tangents(path, int(2 * radius) + 4)
    path_tree = KDTree(path)
    aligned = {}
    for segment in graph.segments_of(touched.tolist()):
        points = skeleton.centres(segment.cells)
        _, nearest = path_tree.query(points)
        cosines = (tangents(points, 5) * stroke_directions[nearest]).sum(axis=1)
        is_touched = np.isin(segment.cells, touched)
        is_aligned = is_touched & (np.abs(cosines) > LEAST_ALIGNMENT)
        if is_aligned.sum() > is_touched.sum() / 3:
            aligned[segment] = points[is_aligned], nearest[is_aligned]
    if not aligned:
        return []

    all_points = KDTree(np.vstack([points for points, _ in aligned.values()]))
    followed = []
    for segment, (points, nearest) in aligned.items():
        to_nearest_vessel, _ = all_points.query(path[nearest])
        is_nearest = lengths(points - path[nearest]) <= to_nearest_vessel + skeleton.step
        if is_nearest.mean() > 1 / 3:
            followed.append(segment)
    return followed


def _leaning_under(scene: Scene, path: np.ndarray) -> float:
    """Return the median leaning of the vessels under the middle of the brush."""
    cells = _cells_under(scene, path)
    return np.median(leanings(scene, cells)) if len(cells) else 0


def _covered_on_disc(
    graph: VesselGraph, followed: list[Segment], path: np.ndarray, cells: np.ndarray
) -> np.ndarray:
    """Tell which cells on the disc lie within the followed vessel's width around the stroke."""
    if graph.disc is None:
        return np.zeros(len(cells), bool)
    points = graph.skeleton.centres(cells)
    calibre = np.median([arm.calibre for segment in followed for arm in segment.ends])
    from_stroke, _ = KDTree(path).query(points)
    is_on_disc = lengths(points - graph.disc.centre) < graph.disc.radius
    return is_on_disc & (from_stroke < (calibre + 0.5) * graph.skeleton.step)


TOOL = Tool(
    name="type brush",
    key="B",
    help="Drag along a vessel to recolour it. The background stays as it is.",
    edit=lambda scene, gesture: paint_type(scene, gesture.points, gesture.radius, gesture.label),
    mouse="drag",
)
