"""A drawn region, or one click on the optic disc, makes the vessels there unknown."""

from collections.abc import Sequence

import numpy as np

from napari_retina.editing.edit import Edit, Point
from napari_retina.editing.regions import (
    as_points,
    circle,
    is_click,
    outline,
    pixels_of,
    region_mask,
)
from napari_retina.editing.scene import Scene
from napari_retina.editing.strokes import lengths
from napari_retina.editing.tool import Tool
from napari_retina.vessels.classes import BACKGROUND, UNKNOWN


def mark_unknown(scene: Scene, region: Sequence[Point]) -> Edit:
    """Make every vessel in a region one of unknown type. The background stays as it is.

    Parameters
    ----------
    scene : Scene
        The photograph and its labels.
    region : sequence of (float, float)
        The (row, column) corners of the region's outline, in the photograph's pixels. A single
        point on the optic disc stands for the whole disc.

    Returns
    -------
    Edit
        The change, which is empty if no typed vessel is there, or the point is off the disc.

    Raises
    ------
    RetinaError
        If `region` is not a list of points.

    Examples
    --------
    >>> import napari_retina as retina
    >>> import numpy as np
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> labels = np.zeros((1411, 1411), np.uint8)
    >>> labels[640:648, 200:900] = retina.VEIN
    >>> disc = retina.Disc(centre=(646, 217), radius=95)
    >>> scene = retina.Scene.of(PHOTOGRAPH, labels, landmarks=retina.Landmarks(disc=disc))
    >>> edit = retina.mark_unknown(scene, [disc.centre])
    >>> edit.applied_to(labels)[644, [300, 400]].tolist()
    [4, 2]
    """
    corners = _corners(scene, region)
    if not len(corners):
        return Edit()
    box, is_inside = region_mask(corners, scene.labels.shape)
    labels = scene.labels[box]
    rows, cols = pixels_of(is_inside & (labels != BACKGROUND) & (labels != UNKNOWN), box)
    return Edit(rows, cols, np.full(len(rows), UNKNOWN, np.uint8))


def _corners(scene: Scene, region: Sequence[Point]) -> np.ndarray:
    points, disc = as_points(region), scene.graph.disc
    if not is_click(points, scene.graph.diameter):
        return points
    if disc and lengths(points[0] - disc.centre) <= disc.radius:
        return circle(disc.centre, disc.radius)
    return np.empty((0, 2))


TOOL = Tool(
    name="mark unknown",
    key="Shift-U",
    help="Draw around a region, or click the optic disc, to make its vessels unknown.",
    edit=lambda scene, gesture: mark_unknown(scene, gesture.points),
    mouse="drag",
    uses_class=False,
    marks=lambda scene, gesture: outline(_corners(scene, gesture.points)),
    nothing_to_do="Nothing was marked. Draw around arteries or veins, or click the optic disc.",
)
