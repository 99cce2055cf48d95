"""Taking more, or less, of what the model saw in a region."""

from collections.abc import Sequence

import cv2
import numpy as np

from napari_retina.editing.edit import Edit, Point
from napari_retina.editing.evidence import sample
from napari_retina.editing.faint import (
    CREST_REACH,
    SHORTEST_ISLAND,
    faint_vessels,
    in_frame,
    in_pixels,
    types_of_pieces,
)
from napari_retina.editing.regions import (
    as_points,
    circle,
    is_click,
    outline,
    pixels_of,
    region_mask,
    spread,
)
from napari_retina.editing.scene import Scene
from napari_retina.editing.tool import Amount, Tool
from napari_retina.errors import RetinaError
from napari_retina.vessels.classes import BACKGROUND
from napari_retina.vessels.skeleton import NEIGHBOURS, Box, box_around, box_corner, grown

USUAL = 0.5  # the probability above which a pixel is a vessel unasked
# These are the thresholds for each amount from -5 to 5.
THRESHOLDS = (0.95, 0.9, 0.8, 0.7, 0.6, USUAL, 0.4, 0.3, 0.2, 0.1, 0.05)
CLICK_RADIUS = 0.05  # of the region that a click takes, as a share of the field of view's diameter


def threshold_region(scene: Scene, region: Sequence[Point], threshold: float) -> Edit:
    """Take more, or less, of the model's vessel probability in a region.

    A threshold under 0.5 adds the faint vessels whose probability reaches it. One over 0.5 removes
    the predicted ends and islands whose probability does not. Other vessels keep their widths, and
    nothing that was drawn, removed or given another type is changed back.

    Parameters
    ----------
    scene : Scene
        The photograph and its labels. It must have been made with a prediction.
    region : sequence of (float, float)
        The (row, column) corners of the region's outline, in the photograph's pixels. A single
        point stands for a circle around it, a tenth as wide as the field of view.
    threshold : float
        A probability between 0 and 1.

    Returns
    -------
    Edit

    Raises
    ------
    RetinaError
        If the scene has no prediction, `threshold` is no probability, or `region` has no points.

    Examples
    --------
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> prediction = retina.predict(PHOTOGRAPH)
    >>> scene = retina.Scene.of(PHOTOGRAPH, prediction.labels, prediction)
    >>> region = [(400, 400), (400, 1000), (1000, 1000), (1000, 400)]
    >>> more = retina.threshold_region(scene, region, 0.2)
    >>> len(more) > 0 and bool(more.values.all())
    True
    """
    evidence, labels = scene.evidence, scene.labels
    predicted = evidence.predicted_labels
    if predicted is None:
        raise RetinaError("The model has not looked at this photograph yet. Click Segment first.")
    if not 0 < threshold < 1:
        raise RetinaError(f"the threshold is a probability between 0 and 1, not {threshold}")
    corners = _corners(scene, region)
    box, is_inside = region_mask(corners, labels.shape)
    frame_box = box_around(evidence.to_frame(corners), SHORTEST_ISLAND, evidence.frame.shape)
    probability = evidence.probabilities["vessel"][frame_box]
    if threshold == USUAL or not is_inside.size or not probability.size:
        return Edit()

    if threshold > USUAL:
        crest = in_pixels(scene, spread(probability, CREST_REACH), frame_box, box)
        is_untouched = (labels[box] == predicted[box]) & (labels[box] != BACKGROUND)
        is_faint = is_inside & is_untouched & (crest < threshold)
        return _removal(labels, is_faint, box)

    present, unedited = (in_frame(scene, array, frame_box) for array in (labels, predicted))
    strength = faint_vessels(probability, threshold, present, unedited)
    types = types_of_pieces(scene, frame_box, strength > 1, present, unedited)
    is_taken = in_pixels(scene, strength, frame_box, box) > 1
    is_bare = (labels[box] | predicted[box]) == BACKGROUND
    rows, cols = pixels_of(is_inside & is_taken & is_bare, box)
    places = evidence.to_frame(np.column_stack([rows, cols])) - box_corner(frame_box)
    values = sample(types, places)
    is_kept = values != BACKGROUND
    return Edit(rows[is_kept], cols[is_kept], values[is_kept])


def _removal(labels: np.ndarray, is_faint: np.ndarray, box: Box) -> Edit:
    """Remove the faint ends and islands in a box, but no stretch that holds two pieces together."""
    rows, cols = pixels_of(is_faint, box)
    if not len(rows):
        return Edit()
    around = grown(box, 2, labels.shape)
    top, left = box_corner(around)
    is_lost = np.zeros(labels[around].shape, bool)
    is_lost[rows - top, cols - left] = True
    is_left = (labels[around] != BACKGROUND) & ~is_lost
    count, stretches = cv2.connectedComponents(is_lost.view(np.uint8))
    _, pieces = cv2.connectedComponents(is_left.view(np.uint8))

    touching = np.flatnonzero(is_lost & spread(is_left, 1))
    places = np.column_stack(np.unravel_index(touching, is_lost.shape))
    neighbours = sample(pieces, places[:, None] + NEIGHBOURS).max(axis=1)
    contacts = np.unique(np.column_stack([stretches.ravel()[touching], neighbours]), axis=0)
    is_link = np.bincount(contacts[:, 0], minlength=count) > 1
    is_removed = ~is_link[stretches[rows - top, cols - left]]
    return Edit(rows[is_removed], cols[is_removed], np.zeros(is_removed.sum(), np.uint8))


def _corners(scene: Scene, region: Sequence[Point]) -> np.ndarray:
    points, diameter = as_points(region), scene.graph.diameter
    return circle(points[0], CLICK_RADIUS * diameter) if is_click(points, diameter) else points


def _threshold_of(amount: int) -> float:
    return THRESHOLDS[len(THRESHOLDS) // 2 + amount]


TOOL = Tool(
    name="faint vessels",
    key="M",
    help="Draw around a region, or point at one. Then + takes more of what the model saw there, "
    "and − less.",
    edit=lambda scene, gesture: threshold_region(
        scene, gesture.points, _threshold_of(gesture.amount)
    ),
    mouse="region",
    uses_class=False,
    amount=Amount(
        less="Less",
        more="More",
        most=len(THRESHOLDS) // 2,
        describe=lambda amount: f"over {_threshold_of(amount):.0%}",
        is_kept=True,
    ),
    marks=lambda scene, gesture: outline(_corners(scene, gesture.points)),
    nothing_to_do="Nothing changes here at this threshold. Press + for more, or − for less.",
)
