"""Two or more clicks draw the vessel between them."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from napari_retina.editing.draw import draw_vessel
from napari_retina.editing.edit import Edit, Point
from napari_retina.editing.marching import path_between, snap_to_centreline
from napari_retina.editing.scene import Scene
from napari_retina.editing.tool import Tool
from napari_retina.vessels.classes import UNKNOWN


def trace(scene: Scene, points: Sequence[Point], label: int = UNKNOWN) -> Edit:
    """Trace a missed vessel through two or more points, and draw it.

    The path follows the photograph by fast marching, and the width is the full width at half depth
    of its cross-section. Where it crosses a vessel of the other type, it makes a crossing.

    Parameters
    ----------
    scene : Scene
        The photograph and its labels.
    points : sequence of (float, float)
        The (row, column) of one end, of any points on the way, and of the other end, in the
        photograph's pixels.
    label : {ARTERY, VEIN, UNKNOWN}
        The type to give if the vessel joins no artery or vein. Otherwise it takes their type.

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
    if len(points) < 2 or not any(scene.contains(point) for point in points):
        return Edit()
    evidence = scene.evidence
    clicks = evidence.to_frame(np.reshape(points, (-1, 2)))
    stops = [snap_to_centreline(evidence, click) for click in clicks]
    legs = [path_between(scene, start, end) for start, end in pairwise(stops)]
    return draw_vessel(scene, np.vstack(legs), label)


TOOL = Tool(
    name="trace",
    key="T",
    help="Click both ends of a missed vessel. Shift+click adds points on the way.",
    edit=lambda scene, gesture: trace(scene, gesture.points, gesture.label),
    mouse="clicks",
    next_click="Click the far end. Shift+click adds a point on the way; Esc cancels.",
)
