"""Two or more clicks draw the vessel between them."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from napari_retina.editing.draw import draw_vessel
from napari_retina.editing.edit import Edit, Point
from napari_retina.editing.marching import path_between, snapped
from napari_retina.editing.scene import Scene
from napari_retina.vessels.classes import UNKNOWN


def trace(scene: Scene, points: Sequence[Point], label: int = UNKNOWN) -> Edit:
    """The vessel takes the type of one that it joins, and `label` if it joins none."""
    evidence = scene.evidence
    if not any(map(scene.contains, points)):
        return Edit()
    stops = [snapped(evidence, point) for point in evidence.to_frame(np.reshape(points, (-1, 2)))]
    legs = [path_between(scene, start, end) for start, end in pairwise(stops)]
    return draw_vessel(scene, np.vstack(legs), label) if legs else Edit()
