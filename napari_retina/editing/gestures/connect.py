"""One click on a missed vessel draws it, from its tree to where it fades."""

from typing import NamedTuple

import cv2
import numpy as np

from napari_retina.editing.draw import draw_vessel
from napari_retina.editing.edit import Edit, Point
from napari_retina.editing.evidence import DIRECTIONS, sample
from napari_retina.editing.joins import join_at
from napari_retina.editing.marching import (
    TravelTimes,
    labelled_in,
    marching_speed,
    pixels_in,
    snap_to_centreline,
    vesselness,
)
from napari_retina.editing.recolour import check_type
from napari_retina.editing.scene import Scene
from napari_retina.editing.strokes import lengths
from napari_retina.editing.tool import Amount, Tool
from napari_retina.editing.tracing import follow, joined
from napari_retina.vessels.skeleton import box_around, box_corner

REACH = 90  # frame pixels to either side of the click
FAINTEST_VESSEL = 0.28  # vesselness that is just worth following
LEAST_SURE = 0.62  # the tracer's probability that is just worth following
JOIN_WORTH = 2  # frame pixels of certain centreline that reaching a labelled vessel is worth
NO_VESSEL = 0.05  # vesselness below which a click has hit nothing

# These are the frame pixels of background that are worth bridging to reach a labelled vessel. Most
# missed vessels join their tree at one end only, so a second join must be nearly free.
FIRST_JOIN_GAP = 3
SECOND_JOIN_GAP = 0.5


class _Ends(NamedTuple):
    """The two places where a vessel could end on one side of the click."""

    free: np.ndarray  # where it fades
    joined: np.ndarray  # on the wall of a labelled vessel
    gap: float  # what the join costs, in frame pixels of background

    def choose(self, widest_gap: float) -> np.ndarray:
        return self.joined if self.gap < widest_gap else self.free


def connect(scene: Scene, point: Point, label: int | None = None, thicker: int = 0) -> Edit:
    """Draw the unlabelled vessel at a point, and join it to its tree.

    The vessel is followed both ways by fast marching, until it fades or meets a labelled vessel,
    for at most 9% of the field of view's diameter. Its width is read from the photograph.

    Parameters
    ----------
    scene : Scene
        The photograph and its labels.
    point : (float, float)
        The (row, column) of a click on the missed vessel, in the photograph's pixels.
    label : {ARTERY, VEIN, UNKNOWN}, optional
        The type to give. By default it is that of the vessel that it joins, as for `trace`.
    thicker : int
        Steps by which to draw it thicker than the photograph shows, or thinner if negative.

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
    if label is not None:
        check_type(label)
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
    behind, ahead = (_while_it_shows(scene, start, end) for end in (first, second))
    return draw_vessel(scene, joined([behind[::-1], ahead]), label, thicker)


def _while_it_shows(scene: Scene, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Follow the vessel towards an end, as far as the tracer is sure of it.

    The line filters that chose the end also answer to the choroid and to nerve fibres.
    """
    points, probabilities = follow(scene, np.array([start, end]))
    worth = np.cumsum(probabilities - LEAST_SURE)
    if join_at(scene, scene.evidence.to_native(points[-1])):
        worth[-1] += JOIN_WORTH
    return points[: worth.argmax() + 1]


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
    edit=lambda scene, gesture: connect(
        scene, gesture.points[0], gesture.drawn_label, gesture.amount
    ),
    amount=Amount(),
    nothing_to_do="No unlabelled vessel shows here. Trace can draw one between two clicks.",
)
