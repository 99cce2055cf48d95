"""One command removes every speck in the photograph."""

import cv2
import numpy as np

from napari_retina.editing.edit import Edit
from napari_retina.editing.scene import Scene
from napari_retina.editing.tool import Tool

LONGEST_SPECK = 0.01  # from corner to corner, as a share of the field of view's diameter


def remove_specks(scene: Scene) -> Edit:
    """Remove every piece that touches no vessel and is shorter than 1% of the field of view.

    Parameters
    ----------
    scene : Scene
        The photograph and its labels.

    Returns
    -------
    Edit
        The change, which is empty if there are no specks.

    Examples
    --------
    >>> import napari_retina as retina
    >>> import numpy as np
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> labels = np.zeros((1411, 1411), np.uint8)
    >>> labels[700:708, 600:900] = retina.VEIN
    >>> labels[800:803, 600:604] = retina.VEIN
    >>> scene = retina.Scene.of(PHOTOGRAPH, labels, landmarks=retina.Landmarks())
    >>> len(retina.remove_specks(scene))
    12
    """
    skeleton = scene.graph.skeleton
    _, pieces, statistics, _ = cv2.connectedComponentsWithStats(skeleton.mask.view(np.uint8))
    diagonals = np.hypot(statistics[:, cv2.CC_STAT_WIDTH], statistics[:, cv2.CC_STAT_HEIGHT])
    is_speck = diagonals < LONGEST_SPECK * scene.graph.cells_across
    cells = np.flatnonzero(skeleton.mask)
    cells = cells[is_speck[pieces.ravel()[cells].astype(int)]]
    pixels = np.unique(skeleton.pixels(cells, scene.labels.shape))
    return Edit.of(scene.labels, pixels, np.zeros(len(pixels), np.uint8))


TOOL = Tool(
    name="remove specks",
    key="Shift-D",
    help="Delete all the small pieces that touch no vessel.",
    edit=lambda scene, gesture: remove_specks(scene),
    mouse="none",
    uses_class=False,
    nothing_to_do="There are no specks.",
)
