"""Scores of predicted labels against a reference. docs/scores.md defines each one.

A score that an image cannot give, such as artery Dice against a vessel-only mask, is NaN.
"""

import math
from collections.abc import Iterable, Sequence

import cv2
import numpy as np
from scipy.stats import rankdata
from skimage.morphology import skeletonize

from napari_retina.vessels.classes import (
    ARTERY,
    BACKGROUND,
    TYPES,
    UNKNOWN,
    VEIN,
    check_labels,
    is_untyped,
    structure_mask,
)

Scores = dict[str, float]

SHORTEST_BRANCH = 5  # pixels
BRANCH_FOUND_AT = 0.8  # share of its length
CENTRELINE_SCORES = {"av_cldice", "line_acc", "line_f1", "tree_length", "branches"}
TYPES_BY_NAME = {"artery": ARTERY, "vein": VEIN}

# Hemelings' protocol has three classes. These tables map our five to them.
REFERENCE_AS_THREE = np.array([BACKGROUND, ARTERY, VEIN, BACKGROUND, BACKGROUND], np.uint8)
PREDICTION_AS_THREE = np.array([BACKGROUND, ARTERY, VEIN, VEIN, BACKGROUND], np.uint8)


def score(
    prediction: np.ndarray,
    reference: np.ndarray,
    field_of_view: np.ndarray | None = None,
    vessel_probability: np.ndarray | None = None,
    centrelines: bool = True,
) -> Scores:
    """Score labels against a reference, for artery and vein and for vessel against background.

    Parameters
    ----------
    prediction : (rows, cols) ndarray of int
        The labels to score, with classes from 0 to 4.
    reference : (rows, cols) ndarray of int
        The labels that count as right.
    field_of_view : (rows, cols) ndarray of bool, optional
        With this mask, the vessel scores are also given inside it, as `fov_dice` and so on.
    vessel_probability : (rows, cols) ndarray of float, optional
        Is needed for `vessel_auc`.
    centrelines : bool
        Whether to include the scores that need skeletons, which take most of the time.

    Returns
    -------
    dict of str to float
        Each score as a fraction, such as `av_dice` and `vessel_dice`; docs/scores.md defines them
        all. A score that the labels cannot give, such as `av_dice` against a vessel mask, is NaN.

    Raises
    ------
    RetinaError
        If the two label arrays differ in size, or hold values that are no class.

    References
    ----------
    The `all_*` and `line_*` scores follow the three classes of Hemelings et al. (2019).

    Examples
    --------
    >>> import napari_retina as retina
    >>> import numpy as np
    >>> reference = np.uint8([[0, 1, 1, 0, 2, 2]])
    >>> prediction = np.uint8([[0, 1, 1, 0, 2, 1]])
    >>> scores = retina.score(prediction, reference)
    >>> scores["vessel_dice"], scores["av_accuracy"]
    (1.0, 0.75)
    """
    reference = check_labels(reference)
    prediction = check_labels(prediction, reference.shape)
    scores = _overlap_scores(prediction, reference)
    if centrelines:
        scores |= _centreline_scores(prediction, reference)
    if is_untyped(prediction) or is_untyped(reference):
        scores = dict.fromkeys(scores, math.nan)

    found = prediction != BACKGROUND
    true = reference != BACKGROUND
    scores |= _vessel_scores(found, true, vessel_probability, "vessel")
    if field_of_view is not None:
        inside = field_of_view.astype(bool)
        probability = None if vessel_probability is None else vessel_probability[inside]
        scores |= _vessel_scores(found[inside], true[inside], probability, "fov")
    return scores


def mean_scores(images: Sequence[Scores]) -> Scores:
    """Average each score over the images that have it."""
    return {key: _mean(scores[key] for scores in images) for key in images[0]}


def _overlap_scores(prediction: np.ndarray, reference: np.ndarray) -> Scores:
    """Compute the artery and vein scores that count pixels."""
    # Most pixels are background on both sides. They are set aside for speed, and counted below.
    is_vessel = (prediction | reference) != BACKGROUND
    found, true = prediction[is_vessel], reference[is_vessel]
    confusion = _confusion(found, true)
    confusion[BACKGROUND, BACKGROUND] += is_vessel.size - found.size

    is_known = true != UNKNOWN
    dice = [
        _dice(structure_mask(found[is_known], name), structure_mask(true[is_known], name))
        for name in TYPES_BY_NAME
    ]
    both_typed = np.isin(found, TYPES) & np.isin(true, TYPES)
    rightly_typed = confusion[ARTERY, ARTERY] + confusion[VEIN, VEIN]
    typed_in_reference = confusion[ARTERY].sum() + confusion[VEIN].sum()
    return {
        "av_dice": _mean(dice),
        "av_accuracy": _share((found == true)[both_typed]),
        "all_acc": _ratio(confusion.trace(), confusion.sum()),
        "all_f1": _weighted_f1(confusion),
        "vessel_rate": _ratio(rightly_typed, typed_in_reference),
    }


def _centreline_scores(prediction: np.ndarray, reference: np.ndarray) -> Scores:
    """Compute the artery and vein scores that are taken along skeletons."""
    is_known = reference != UNKNOWN
    confusion = np.zeros((3, 3), np.int64)
    cldice, tree_length, branches = [], [], []
    for name, label in TYPES_BY_NAME.items():
        found = structure_mask(prediction, name)
        cldice.append(_cldice(found & is_known, structure_mask(reference, name)))
        line = skeletonize(reference == label)
        confusion += _confusion(prediction[line], reference[line])
        tree_length.append(_share(found[line]))
        branches.append(_branches_found(found, line))
    return {
        "av_cldice": _mean(cldice),
        "line_acc": _ratio(confusion.trace(), confusion.sum()),
        "line_f1": _weighted_f1(confusion),
        "tree_length": _mean(tree_length),
        "branches": _mean(branches),
    }


def _vessel_scores(
    found: np.ndarray, true: np.ndarray, probability: np.ndarray | None, prefix: str
) -> Scores:
    """Compute the scores of vessel against background, from two boolean masks."""
    # The counts are floats, because their product below would overflow an integer array's type.
    true_positives = float(np.count_nonzero(found & true))
    false_positives = np.count_nonzero(found) - true_positives
    false_negatives = np.count_nonzero(true) - true_positives
    true_negatives = found.size - true_positives - false_positives - false_negatives

    found_vessel = true_positives + false_positives
    true_vessel = true_positives + false_negatives
    found_background = true_negatives + false_negatives
    true_background = true_negatives + false_positives
    covariance = true_positives * true_negatives - false_positives * false_negatives
    deviations = math.sqrt(found_vessel * true_vessel * true_background * found_background)
    dice = _ratio(2 * true_positives, found_vessel + true_vessel)
    scores = {
        "dice": dice,
        "f1": dice,
        "accuracy": _ratio(true_positives + true_negatives, found.size),
        "sensitivity": _ratio(true_positives, true_vessel),
        "specificity": _ratio(true_negatives, true_background),
        "precision": _ratio(true_positives, found_vessel),
        "mcc": _ratio(covariance, deviations),
        "auc": math.nan if probability is None else _auc(probability.ravel(), true.ravel()),
    }
    return {f"{prefix}_{name}": value for name, value in scores.items()}


def _auc(probability: np.ndarray, true: np.ndarray) -> float:
    """Return the area under the ROC curve, from the Mann-Whitney statistic."""
    positives = float(np.count_nonzero(true))
    wins = rankdata(probability)[true].sum() - positives * (positives + 1) / 2
    return _ratio(wins, positives * (true.size - positives))


def _confusion(found: np.ndarray, true: np.ndarray) -> np.ndarray:
    """Return 3×3 counts in Hemelings' classes, with the reference along the rows."""
    cells = 3 * REFERENCE_AS_THREE[true] + PREDICTION_AS_THREE[found]
    return np.bincount(cells, minlength=9).reshape(3, 3)


def _weighted_f1(confusion: np.ndarray) -> float:
    """Return the mean F1 of the classes, weighted by their sizes in the reference."""
    true_sizes = confusion.sum(axis=1)
    found_sizes = confusion.sum(axis=0)
    f1 = 2 * confusion.diagonal() / np.maximum(true_sizes + found_sizes, 1)
    return _ratio(f1 @ true_sizes, true_sizes.sum())


def _dice(found: np.ndarray, true: np.ndarray) -> float:
    overlap = np.count_nonzero(found & true)
    return _ratio(2 * overlap, np.count_nonzero(found) + np.count_nonzero(true))


def _cldice(found: np.ndarray, true: np.ndarray) -> float:
    """Return the centreline Dice, which asks how much of each skeleton is in the other mask."""
    if not (found & true).any():
        return _dice(found, true)
    precision = _share(true[skeletonize(found)])
    sensitivity = _share(found[skeletonize(true)])
    return 2 * precision * sensitivity / max(precision + sensitivity, 1e-12)


def _branches_found(found: np.ndarray, line: np.ndarray) -> float:
    """Return the share of a skeleton's branches that a mask covers for most of their length."""
    in_3x3 = cv2.boxFilter(
        line.view(np.uint8), -1, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT
    )
    between_junctions = line & (in_3x3 <= 3)  # the pixel itself and at most two neighbours
    _, numbered = cv2.connectedComponents(between_junctions.view(np.uint8))
    branch_of_pixel = numbered[between_junctions]
    lengths = np.bincount(branch_of_pixel)
    covered = np.bincount(branch_of_pixel, weights=found[between_junctions])
    is_found = covered >= BRANCH_FOUND_AT * lengths
    return _share(is_found[lengths >= SHORTEST_BRANCH])


def _share(flags: np.ndarray) -> float:
    return _ratio(np.count_nonzero(flags), flags.size)


def _ratio(part: float | np.number, whole: float | np.number) -> float:
    return float(part) / float(whole) if whole else math.nan


def _mean(values: Iterable[float]) -> float:
    """Average the values that are not NaN."""
    known = [value for value in values if not math.isnan(value)]
    return _ratio(sum(known), len(known))
