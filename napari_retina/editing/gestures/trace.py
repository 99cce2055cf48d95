"""Two or more clicks draw the vessel between them."""

from collections.abc import Sequence

import numpy as np

from napari_retina.editing.draw import draw_vessel
from napari_retina.editing.edit import Edit, Point
from napari_retina.editing.recolour import check_type
from napari_retina.editing.regions import as_points
from napari_retina.editing.scene import Scene
from napari_retina.editing.tool import Amount, Tool
from napari_retina.editing.tracing import centreline_through


def trace(
    scene: Scene, points: Sequence[Point], label: int | None = None, thicker: int = 0
) -> Edit:
    """Trace a missed vessel through two or more points, and draw it.

    A small network finds the vessel between the points, and its width is read from the photograph.
    It tapers away from its parent. Where it crosses the other type, it makes a crossing.

    Parameters
    ----------
    scene : Scene
        The photograph and its labels.
    points : sequence of (float, float)
        The (row, column) of one end, of any points on the way, and of the other end, in the
        photograph's pixels.
    label : {ARTERY, VEIN, UNKNOWN}, optional
        The type to give. By default it is that of the artery or vein that it joins. If it joins
        none, it is the type that the model clearly prefers there, or else unknown.
    thicker : int
        Steps by which to draw it thicker than the photograph shows, or thinner if negative.

    Returns
    -------
    Edit
        The change, which is empty with fewer than two points, or with none in the field of view.

    Examples
    --------
    >>> import napari_retina as retina
    >>> import numpy as np
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> labels = np.zeros((1411, 1411), np.uint8)
    >>> scene = retina.Scene.of(PHOTOGRAPH, labels, landmarks=retina.Landmarks())
    >>> edit = retina.trace(scene, [(1115, 620), (1130, 700)], retina.VEIN)
    >>> np.unique(edit.values).tolist()
    [2]
    """
    if label is not None:
        check_type(label)
    if len(points) < 2 or not any(scene.contains(point) for point in points):
        return Edit()
    clicks = scene.evidence.to_frame(as_points(points))
    clicks = clicks.clip(0, np.subtract(scene.evidence.frame.shape, 1))
    return draw_vessel(scene, centreline_through(scene, clicks), label, thicker)


TOOL = Tool(
    name="trace",
    key="T",
    help="Click both ends of a missed vessel. Shift+click adds points on the way.",
    edit=lambda scene, gesture: trace(scene, gesture.points, gesture.drawn_label, gesture.amount),
    mouse="clicks",
    amount=Amount(),
    next_click="Click the far end. Shift+click adds a point on the way; Esc cancels.",
)
