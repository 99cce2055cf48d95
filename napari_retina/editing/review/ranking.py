"""Ranking the doubtful places, so that a grader's first clicks go to real mistakes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from napari_retina.editing.evidence import sample
from napari_retina.editing.review.disagreements import find_disagreements
from napari_retina.editing.review.doubts import KINDS, SHORTEST, Doubt
from napari_retina.editing.review.error_probability import DoubtFeatures, error_probability
from napari_retina.editing.review.search import find_doubts
from napari_retina.editing.scene import Scene
from napari_retina.vessels.classes import BACKGROUND

SAME_PLACE = 0.008  # distance, as a share of the field of view's diameter

Dismissal = tuple[str, float, float]  # the kind, row and column of a doubt


@dataclass(frozen=True, eq=False)
class ReviewItem:
    """A doubt, and the probability that it is a real mistake."""

    doubt: Doubt
    error_probability: float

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
) -> list[ReviewItem]:
    """List the places where the labels are likely to be wrong, each with a fix.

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

    Returns
    -------
    list of ReviewItem
        The likeliest mistake comes first. Each item has an `error_probability` from 0 to 1, and a
        `doubt` with its `kind`, its `place` as (row, column) in the photograph's pixels, a
        `proposal` in words, and `fix()`, which returns the `Edit`.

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
    features = DoubtFeatures(scene)
    items = []
    for doubt in find_doubts(scene):
        pause()
        if not _would_undo_correction(scene, doubt):
            items.append(ReviewItem(doubt, error_probability(features.of(doubt))))
    items.sort(key=lambda item: item.error_probability, reverse=True)

    if second_reader is not None:
        disagreements = list(find_disagreements(scene, second_reader))
        disagreements.sort(key=lambda doubt: len(doubt.line), reverse=True)
        items = [ReviewItem(doubt, 1) for doubt in disagreements] + items

    return _one_to_a_place(items, list(dismissed), SAME_PLACE * scene.graph.diameter, pause)


def _one_to_a_place(
    items: list[ReviewItem], dismissed: list[Dismissal], reach: float, pause: Callable[[], object]
) -> list[ReviewItem]:
    """Drop the items that were dismissed, and those that mostly repeat an earlier item.

    Several kinds of doubt often suspect the same mistake at one place. A dismissed item still
    covers its place, so that the next kind does not come up in its stead.
    """
    kept = []
    covered: set[tuple[str, float, float]] = set()
    for item in items:
        pause()
        mistake = _suspected_mistake(item.doubt.kind)
        grid_positions = item.doubt.line // (2 * reach)
        squares = {(mistake, row, col) for row, col in grid_positions.tolist()}
        if len(squares & covered) > len(squares) / 2:
            continue
        covered |= squares
        if not _is_dismissed(item.doubt, dismissed, reach):
            kept.append(item)
    return kept


def _is_dismissed(doubt: Doubt, dismissed: list[Dismissal], reach: float) -> bool:
    """Tell whether a doubt about the same mistake was dismissed within `reach` pixels."""
    mistake = _suspected_mistake(doubt.kind)
    places = [(row, col) for kind, row, col in dismissed if _suspected_mistake(kind) == mistake]
    if not places:
        return False
    distances, _ = KDTree(doubt.line).query(places)
    return distances.min() < reach


def _would_undo_correction(scene: Scene, doubt: Doubt) -> bool:
    """Tell whether a doubt's fix would take back what a person changed in the prediction."""
    if scene.evidence.predicted_labels is None:
        return False
    predicted = sample(scene.evidence.predicted_labels, doubt.line)
    present = sample(scene.labels, doubt.line)
    mistake = _suspected_mistake(doubt.kind)
    if mistake == "type":
        is_corrected = (predicted != BACKGROUND) & (predicted != present)
    elif mistake == "missing":
        is_corrected = predicted > present
    else:
        is_corrected = predicted == BACKGROUND
    # A long fix may run over a whole correction and beyond, so the limit does not grow with it.
    limit = min(len(doubt.line) / 2, SHORTEST * scene.graph.cells_across)
    return bool(is_corrected.sum() > limit)


def _suspected_mistake(kind: str) -> str:
    """Return "type", "false" or "missing". A second reader's doubts form a group of their own."""
    return KINDS.get(kind, kind)
