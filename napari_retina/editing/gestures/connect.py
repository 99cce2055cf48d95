"""One click on a missed vessel draws it, from its tree to where it fades."""

from typing import NamedTuple

import cv2
import numpy as np

from napari_retina.editing.draw import draw_vessel, join_ends
from napari_retina.editing.edit import Edit, Point
from napari_retina.editing.evidence import DIRECTIONS, sample
from napari_retina.editing.marching import (
    TravelTimes,
    labelled_in,
    marching_speed,
    pixels_in,
    snap_to_centreline,
    vesselness,
)
from napari_retina.editing.scene import Scene
from napari_retina.editing.strokes import lengths
from napari_retina.editing.tool import Tool
from napari_retina.vessels.classes import UNKNOWN
from napari_retina.vessels.skeleton import box_around, box_corner

REACH = 90  # frame pixels to either side of the click
FAINTEST_VESSEL = 0.25  # vesselness that is just worth following
NO_VESSEL = 0.05  # vesselness below which a click has hit nothing

# These are the frame pixels of background that are worth bridging to reach a labelled vessel. Most
# missed vessels join their tree at one end only, so a second join must be nearly free.
FIRST_JOIN_GAP = 6
SECOND_JOIN_GAP = 0.5


class _Ends(NamedTuple):
    """The two places where a vessel could end on one side of the click."""

    free: np.ndarray  # where it fades
    joined: np.ndarray  # on the wall of a labelled vessel
    gap: float  # what the join costs, in frame pixels of background

    def choose(self, widest_gap: float) -> np.ndarray:
        return self.joined if self.gap < widest_gap else self.free


def connect(scene: Scene, point: Point, label: int = UNKNOWN) -> Edit:
    """Draw the unlabelled vessel at a point, and join it to its tree.

    The vessel is followed both ways by fast marching, until it fades or meets a labelled vessel,
    for at most 9% of the field of view's diameter. Its width is read from the photograph.

    Parameters
    ----------
    scene : Scene
        The photograph and its labels.
    point : (float, float)
        The (row, column) of a click on the missed vessel, in the photograph's pixels.
    label : {ARTERY, VEIN, UNKNOWN}
        The type to give if the vessel joins no artery or vein. Otherwise it takes their type.

    Returns
    -------
    Edit
        The change, which is empty if no unlabelled vessel shows at the point.

    Examples
    --------
    >>> import napari_retina as retina
    >>> import numpy as np
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> labels = np.zeros((1411, 1411), np.uint8)
    >>> scene = retina.Scene.of(PHOTOGRAPH, labels, landmarks=retina.Landmarks())
    >>> edit = retina.connect(scene, (1130, 700), retina.VEIN)
    >>> len(edit) > 200
    True
    """
    if not scene.contains(point):
        return Edit()
    evidence = scene.evidence
    start = snap_to_centreline(evidence, evidence.to_frame(np.array(point, float)))
    box = box_around(start[None], REACH, evidence.frame.shape)
    labelled = labelled_in(scene, box)
    values = vesselness(evidence, box)
    start_in_box = start - box_corner(box)
    if sample(labelled, start_in_box) or sample(values, start_in_box) < NO_VESSEL:
        return Edit()

    # A path may end on the wall of a labelled vessel, but must not travel along it.
    walls = cv2.dilate(labelled.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)
    travel = TravelTimes(np.where(walls, np.minimum(values, NO_VESSEL), values), box, start)
    direction = DIRECTIONS[sample(evidence.lines, start).argmax()]
    first, second = _find_ends(travel.times, walls, pixels_in(box), start, direction)
    if np.array_equal(first, second):
        return Edit()
    centreline = np.vstack([travel.path_from(first), travel.path_from(second)[::-1]])
    return draw_vessel(scene, join_ends(scene, centreline), label)


def _find_ends(
    times: np.ndarray,
    walls: np.ndarray,
    pixels: np.ndarray,
    start: np.ndarray,
    direction: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the pixel at which the vessel ends on each side of `start`."""
    offsets = pixels - start
    distances = lengths(offsets)
    # The time saved against the faintest vessel grows along a real one, and falls once it fades.
    time_saved = distances / marching_speed(FAINTEST_VESSEL) - times

    def ends_on(side: np.ndarray) -> _Ends:
        may_end_freely = (side & ~walls) | (distances == 0)
        free = np.where(may_end_freely, time_saved, -np.inf)
        joined = np.where(side & walls, time_saved, -np.inf)
        return _Ends(
            free=pixels[np.unravel_index(free.argmax(), free.shape)],
            joined=pixels[np.unravel_index(joined.argmax(), joined.shape)],
            gap=marching_speed(0) * (free.max() - joined.max()),
        )

    forward = offsets @ direction
    ahead = ends_on(forward > 0.2 * distances)
    behind = ends_on(forward < -0.2 * distances)
    easier, harder = sorted([ahead, behind], key=lambda ends: ends.gap)
    return easier.choose(FIRST_JOIN_GAP), harder.choose(SECOND_JOIN_GAP)


TOOL = Tool(
    name="connect",
    key="J",
    help="Click a missed vessel to draw it and join it to its tree.",
    edit=lambda scene, gesture: connect(scene, gesture.points[0], gesture.label),
    nothing_to_do="No unlabelled vessel shows here. Trace can draw one between two clicks.",
)
