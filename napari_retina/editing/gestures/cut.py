"""A click or a stroke cuts two vessels that touch apart.

The graph takes two vessels for one unless whole cells between them are empty, so cuts are made in
cells. A chain of empty cells that meet side to side lets nothing through.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from skimage.segmentation import expand_labels

from napari_retina.editing.edit import Edit, Point
from napari_retina.editing.evidence import sample
from napari_retina.editing.regions import as_points, is_click, pixels_of, spread
from napari_retina.editing.scene import Scene
from napari_retina.editing.strokes import evenly_spaced, lengths
from napari_retina.editing.tool import Gesture, Tool
from napari_retina.errors import RetinaError
from napari_retina.vessels.classes import ARTERY, BACKGROUND, CROSSING, VEIN
from napari_retina.vessels.skeleton import Box, box_around, box_corner

# These lengths are in cells, of which there are about a thousand across the field of view.
SEAM_REACH = 5  # from a click, within which an artery and a vein must meet
LONGEST_SEAM = 60  # to either side of a click
NECK_REACH = 4  # by which a cut may move from the click to a narrower place
LONGEST_CHORD = 30  # to either side
LONGEST_CARRY = 15  # by which a stroke is prolonged to reach the edge of a vessel

ANGLES = np.linspace(0, np.pi, 16, endpoint=False)
DIRECTIONS = np.column_stack([np.sin(ANGLES), np.cos(ANGLES)])
STRIDE = 0.5  # cells between the places at which a line is looked at
DISTANCES = np.arange(STRIDE, LONGEST_CHORD, STRIDE)


def cut(scene: Scene, stroke: Sequence[Point]) -> Edit:
    """Cut two vessels that touch apart, so that the other tools see two.

    One point where an artery meets a vein parts them for as long as they touch, at the cost of the
    wider one. One point anywhere else cuts through the narrowest place close by. A stroke cuts
    where it is drawn, and goes on to the edge of a vessel if it ends just short of that.

    Parameters
    ----------
    scene : Scene
        The photograph and its labels.
    stroke : sequence of (float, float)
        One or more (row, column) points, in the photograph's pixels.

    Returns
    -------
    Edit
        The pixels that become background. It is empty if there is no vessel there.

    Raises
    ------
    RetinaError
        If one point is given and an artery and a vein cross there, or `stroke` has no points.

    Examples
    --------
    >>> import napari_retina as retina
    >>> import numpy as np
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> labels = np.zeros((1411, 1411), np.uint8)
    >>> labels[700:708, 600:700] = retina.VEIN
    >>> labels[708:712, 600:700] = retina.ARTERY
    >>> scene = retina.Scene.of(PHOTOGRAPH, labels, landmarks=retina.Landmarks())
    >>> retina.cut(scene, [(707, 650)]).applied_to(labels)[705:710, 650].tolist()
    [2, 2, 0, 1, 1]
    """
    points, skeleton = as_points(stroke), scene.graph.skeleton
    in_cells = (points - (skeleton.step - 1) / 2) / skeleton.step
    if not is_click(points, scene.graph.diameter):
        return _cut_along(scene, _carried_through(skeleton.mask, in_cells))
    cell = scene.graph.cell_near(tuple(points[0]))
    if cell is None:
        return Edit()
    place = np.array(divmod(cell, skeleton.width))
    return _part_types(scene, place) or _cut_along(scene, _shortest_chord(skeleton.mask, place))


def _cut_along(scene: Scene, line: np.ndarray) -> Edit:
    """Empty the cells under a line, whose corners are in cells."""
    skeleton = scene.graph.skeleton
    box = box_around(line, 1, skeleton.mask.shape)
    is_cut = np.zeros(skeleton.mask[box].shape, np.uint8)
    if not is_cut.size:
        return Edit()
    line_xy = np.rint(line - box_corner(box)).astype(np.int32)[:, ::-1]
    cv2.polylines(is_cut, [line_xy], isClosed=False, color=1, lineType=cv2.LINE_4)
    return _emptied(scene, is_cut.view(bool), box)


def _emptied(scene: Scene, is_cut: np.ndarray, box: Box) -> Edit:
    skeleton = scene.graph.skeleton
    rows, cols = pixels_of(is_cut, box)
    pixels = np.unique(skeleton.pixels(rows * skeleton.width + cols, scene.labels.shape))
    return Edit.of(scene.labels, pixels, np.full(len(pixels), BACKGROUND))


def _distance_to_background(
    mask: np.ndarray, starts: np.ndarray, directions: np.ndarray
) -> np.ndarray:
    """Return how far each ray runs before it leaves the vessels, or infinity if that is too far."""
    rays = starts[..., None, :] + DISTANCES[:, None] * directions[..., None, :]
    is_outside = ~sample(mask, rays)
    return np.where(is_outside.any(axis=-1), DISTANCES[is_outside.argmax(axis=-1)], np.inf)


def _carried_through(mask: np.ndarray, line: np.ndarray) -> np.ndarray:
    """Prolong each end of a line that lies in a vessel, as half a cut would part nothing."""
    for _ in range(2):
        line = evenly_spaced(line, 1)[::-1]
        heading = line[-1] - line[max(0, len(line) - 8)]
        heading = heading / max(1e-9, lengths(heading))
        distance = _distance_to_background(mask, line[-1], heading)
        if sample(mask, line[-1]) and distance <= LONGEST_CARRY:
            line = np.vstack([line, line[-1] + distance * heading])
    return line


def _shortest_chord(mask: np.ndarray, place: np.ndarray) -> np.ndarray:
    """Return the two ends of the shortest line from background to background, near a cell."""
    box = box_around(place[None], NECK_REACH - 1, mask.shape)
    starts = np.column_stack(pixels_of(mask[box], box))[:, None]
    ahead = _distance_to_background(mask, starts, DIRECTIONS)
    behind = _distance_to_background(mask, starts, -DIRECTIONS)
    # A chord that only shaves an edge is short too, but has little vessel on one side.
    off_centre = (np.minimum(ahead, LONGEST_CHORD) - np.minimum(behind, LONGEST_CHORD)) / 2
    middles = starts + off_centre[..., None] * DIRECTIONS
    sideways = DIRECTIONS[:, ::-1] * (1, -1)
    room = np.minimum(
        _distance_to_background(mask, middles, sideways),
        _distance_to_background(mask, middles, -sideways),
    )
    chords = ahead + behind
    is_shaving = room < np.minimum(0.45 * chords, SEAM_REACH)
    costs = chords + lengths(starts - place) / 2
    costs[is_shaving] += 2 * LONGEST_CHORD
    start, angle = np.unravel_index(costs.argmin(), costs.shape)
    if not np.isfinite(costs[start, angle]):
        raise RetinaError("This is too wide to cut with a click. Drag a line through it.")
    distances = np.array([[ahead[start, angle]], [0], [-behind[start, angle]]])
    return starts[start] + distances * DIRECTIONS[angle]


def _part_types(scene: Scene, place: np.ndarray) -> Edit:
    """Open the seam between an artery and a vein near a cell, or do nothing if there is none."""
    skeleton = scene.graph.skeleton
    box = box_around(place[None], LONGEST_SEAM, skeleton.mask.shape)
    rows, cols = pixels_of(skeleton.mask[box], box)
    classes = np.zeros(skeleton.mask[box].shape, np.uint8)
    classes[skeleton.mask[box]] = scene.classes(rows * skeleton.width + cols)

    # A model often calls the line between two vessels a crossing. That goes to the nearer type.
    is_crossing = classes == CROSSING
    types = np.where(is_crossing, BACKGROUND, classes)
    nearest = np.where(is_crossing, expand_labels(types, LONGEST_CHORD), types)
    is_artery, is_vein = nearest == ARTERY, nearest == VEIN
    is_seam = (is_artery & spread(is_vein, 1)) | (is_vein & spread(is_artery, 1))

    seam = np.argwhere(is_seam)
    distances = lengths(seam + box_corner(box) - place)
    if not (distances <= SEAM_REACH).any():
        return Edit()
    _, contacts = cv2.connectedComponents((is_seam | is_crossing).view(np.uint8))
    is_contact = contacts == contacts[tuple(seam[distances.argmin()])]
    if all(_count_arms(types == label, is_contact) > 1 for label in (ARTERY, VEIN)):
        raise RetinaError("These two vessels cross here. To cut all the same, drag a line.")

    is_beside = spread(is_contact, NECK_REACH)
    is_vein_wider = (is_vein & is_beside).sum() >= (is_artery & is_beside).sum()
    return _emptied(scene, is_contact & is_seam & (is_vein if is_vein_wider else is_artery), box)


def _count_arms(is_type: np.ndarray, is_contact: np.ndarray) -> int:
    """Count the separate stretches of one type that reach a contact."""
    is_near = is_type & spread(is_contact, 2 * NECK_REACH)
    _, pieces, statistics, _ = cv2.connectedComponentsWithStats(is_near.view(np.uint8))
    reaching = np.unique(np.asarray(pieces)[is_type & spread(is_contact, 1)])
    return int((statistics[reaching, cv2.CC_STAT_AREA] >= 2 * NECK_REACH).sum())


def _stroke_so_far(scene: Scene, gesture: Gesture) -> np.ndarray:
    points = as_points(gesture.points)
    return points[:0] if is_click(points, scene.graph.diameter) else evenly_spaced(points, 1)


TOOL = Tool(
    name="cut",
    key="K",
    help="Click where two vessels touch, or drag a line between them, to cut them apart.",
    edit=lambda scene, gesture: cut(scene, gesture.points),
    mouse="drag",
    uses_class=False,
    marks=_stroke_so_far,
    nothing_to_do="No vessel here to cut.",
)
