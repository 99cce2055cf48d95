"""Ranking the doubtful places, so that a grader's first clicks go to real mistakes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from scipy.spatial import KDTree

from napari_retina.editing.edit import Edit
from napari_retina.editing.review.disagreements import find_disagreements
from napari_retina.editing.review.doubts import KINDS, Doubt
from napari_retina.editing.review.features import DoubtFeatures
from napari_retina.editing.review.forecast import forecast
from napari_retina.editing.review.search import find_doubts
from napari_retina.editing.review.wrong_widths import all_at_once
from napari_retina.editing.scene import Scene
from napari_retina.errors import RetinaError

LEAST_PROBABILITY = 0.65
MOST_ITEMS = 10
# A retina has a few hundred segments, and a few thousand with every capillary labelled.
MOST_FORKS = 5000
MOST_WIDE_VESSELS = 3  # More than these are fitted a quarter of the field at a time.
MOST_WIDENED = 0.05  # share of a vessel's pixels
MOST_UNDONE = 0.25  # A fix may touch this share of pixels that a person has already changed.
SAME_PLACE = 0.008  # distance, as a share of the field of view's diameter

Dismissal = tuple[str, float, float]  # the kind, row and column of a doubt


@dataclass(frozen=True, eq=False)
class ReviewItem:
    """A doubt, the probability that its fix helps, and the wrong pixels that it should remove."""

    doubt: Doubt
    error_probability: float
    expected_gain: float

    @property
    def dismissal(self) -> Dismissal:
        """What to pass to `review` so that it no longer lists this place."""
        row, col = self.doubt.place.round().tolist()
        return self.doubt.kind, row, col


def review(
    scene: Scene,
    dismissed: Iterable[Dismissal] = (),
    second_reader: np.ndarray | None = None,
    pause: Callable[[], object] = lambda: None,
    least_probability: float | None = None,
    most_items: int = MOST_ITEMS,
) -> list[ReviewItem]:
    """List a few fixes that are probably right, with those that should gain most first.

    If the scene has a prediction, the list also holds faint vessels and types of which the model is
    unsure, and it never proposes to undo a correction.

    Parameters
    ----------
    scene : Scene
        The photograph and its labels.
    dismissed : iterable of (str, float, float)
        The `dismissal` of each item that should not be listed again.
    second_reader : (rows, cols) ndarray of uint8, optional
        Another person's labels. The places where they differ come before all others.
    pause : callable, optional
        Is called often, so that a caller on another thread can hold up the work, or stop it by
        raising an exception.
    least_probability : float, optional
        A fix is listed if the probability that it helps is at least this. The default is 0.65 with
        a prediction of the types. Without one, little is that sure, so the default is 0.
    most_items : int
        The longest that the list may be, besides a second reader's items.

    Returns
    -------
    list of ReviewItem
        Each item has an `error_probability` from 0 to 1, an `expected_gain` in pixels, and a
        `doubt` with its `kind`, its `place` as (row, column) in the photograph's pixels, a
        `proposal` in words, and `fix()`, which returns the `Edit`.

    Raises
    ------
    RetinaError
        If the labels have over 5,000 forks, which no retina has.

    Examples
    --------
    >>> import napari_retina as retina
    >>> import numpy as np
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> labels = np.zeros((1411, 1411), np.uint8)
    >>> labels[700:704, 600:640] = retina.VEIN
    >>> scene = retina.Scene.of(PHOTOGRAPH, labels, landmarks=retina.Landmarks())
    >>> (item,) = retina.review(scene)
    >>> item.doubt.kind, item.doubt.proposal, len(item.doubt.fix())
    ('island', 'remove it', 160)
    >>> retina.review(scene, dismissed=[item.dismissal])
    []
    """
    if np.count_nonzero(np.bitwise_count(scene.graph.skeleton.links) > 2) > MOST_FORKS:
        raise RetinaError(
            f"the labels are a mesh and not vessels: they have over {MOST_FORKS} forks"
        )
    if least_probability is None:
        least_probability = LEAST_PROBABILITY if scene.evidence.has_type_probabilities else 0
    features = DoubtFeatures(scene)
    dismissed = list(dismissed)

    theirs = []
    if second_reader is not None:
        doubts = find_disagreements(scene, second_reader)
        theirs = [ReviewItem(doubt, 1, features.area(doubt)) for doubt in doubts]
        theirs.sort(key=lambda item: item.expected_gain, reverse=True)

    ours = []
    for doubt in find_doubts(scene, pause):
        pause()
        probability, gain_per_pixel = forecast(features.group(doubt), features.of(doubt))
        if probability >= least_probability:
            ours.append(ReviewItem(doubt, probability, gain_per_pixel * features.area(doubt)))
    ours = _with_widths_together(scene, ours, pause)
    # Among fixes that should gain nothing, a small one is no better than a large one.
    ours.sort(key=lambda item: (max(item.expected_gain, 0), item.error_probability), reverse=True)

    listed = []
    own_count = 0
    for item in _one_to_a_place(theirs + ours, dismissed, SAME_PLACE * scene.graph.diameter):
        pause()
        if item.doubt.kind not in KINDS:
            listed.append(item)
        elif own_count < most_items and _is_worth_proposing(scene, item.doubt.fix()):
            listed.append(item)
            own_count += 1
    return listed


def _with_widths_together(
    scene: Scene, items: list[ReviewItem], pause: Callable[[], object]
) -> list[ReviewItem]:
    """Join the items for vessels that are too wide, if they are so many that they fill the list.

    Each quarter of the field gets one item, as its edges can still be judged on one screen.
    """
    others = [item for item in items if item.doubt.kind != "too wide"]
    wide = []
    for item in items:
        pause()
        if item.doubt.kind == "too wide" and not _is_reshaped(scene, item.doubt):
            wide.append(item)
    likely = [item for item in wide if item.error_probability >= LEAST_PROBABILITY]
    if len(likely) <= MOST_WIDE_VESSELS:
        wide.sort(key=lambda item: item.error_probability, reverse=True)
        return others + wide[:MOST_WIDE_VESSELS]
    middle = scene.evidence.frame.field.outline.mean(axis=0)
    by_quarter = defaultdict(list)
    for item in likely:
        by_quarter[tuple(item.doubt.place > middle)].append(item)
    for together in by_quarter.values():
        doubt = all_at_once(scene, [item.doubt for item in together])
        probability = fmean(item.error_probability for item in together)
        others.append(ReviewItem(doubt, probability, sum(item.expected_gain for item in together)))
    return others


def _is_reshaped(scene: Scene, doubt: Doubt) -> bool:
    """Tell whether a person has drawn or widened the segments of a doubt."""
    predicted, skeleton = scene.evidence.predicted_labels, scene.graph.skeleton
    if predicted is None:
        return False
    cells, owners = skeleton.vessel_cells
    axis_cells = [cell for segment in doubt.segments for cell in segment.cells]
    pixels = skeleton.pixels(cells[np.isin(owners, axis_cells, kind="table")], predicted.shape)
    is_labelled = scene.labels.flat[pixels] > 0
    return np.mean(predicted.flat[pixels[is_labelled]] == 0) > MOST_WIDENED


def _one_to_a_place(
    items: list[ReviewItem], dismissed: list[Dismissal], reach: float
) -> Iterator[ReviewItem]:
    """Drop the items that were dismissed, and those that mostly repeat an earlier item.

    Several kinds of doubt often suspect the same mistake at one place. A dismissed item still
    covers its place, so that the next kind does not come up in its stead.
    """
    covered: set[tuple[str, float, float]] = set()
    for item in items:
        mistake = _suspected_mistake(item.doubt.kind)
        grid_positions = item.doubt.line // (2 * reach)
        squares = {(mistake, row, col) for row, col in grid_positions.tolist()}
        if len(squares & covered) > len(squares) / 2:
            continue
        covered |= squares
        if not _is_dismissed(item.doubt, dismissed, reach):
            yield item


def _is_dismissed(doubt: Doubt, dismissed: list[Dismissal], reach: float) -> bool:
    """Tell whether a doubt about the same mistake was dismissed within `reach` pixels."""
    mistake = _suspected_mistake(doubt.kind)
    places = [(row, col) for kind, row, col in dismissed if _suspected_mistake(kind) == mistake]
    if not places:
        return False
    distances, _ = KDTree(doubt.line).query(places)
    return distances.min() < reach


def _is_worth_proposing(scene: Scene, fix: Edit) -> bool:
    """Tell whether a fix changes something, and takes back nothing that a person has corrected."""
    predicted = scene.evidence.predicted_labels
    if not len(fix) or predicted is None:
        return bool(len(fix))
    where = (fix.rows, fix.cols)
    return np.mean(scene.labels[where] != predicted[where]) <= MOST_UNDONE


def _suspected_mistake(kind: str) -> str:
    """Return what a kind of doubt suspects. A second reader's doubts form a group of their own."""
    return KINDS.get(kind, kind)
