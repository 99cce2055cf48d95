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
    UNKNOWN,
    VEIN,
    check_labels,
    is_untyped,
    structure_mask,
)

Scores = dict[str, float]

SHORTEST_BRANCH = 5  # pixels
BRANCH_FOUND_AT = 0.8
CENTRELINE_SCORES = {"av_cldice", "line_acc", "line_f1", "tree_length", "branches"}
TYPES = {"artery": ARTERY, "vein": VEIN}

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
    """All scores of one image, as fractions.

    With a `field_of_view` mask the vessel scores are also given inside it, as `fov_*`.
    AUC needs `vessel_probability`. The scores that need `centrelines` take most of the time.
    """
    reference = check_labels(reference)
    prediction = check_labels(prediction, reference.shape)
    typed = _overlap_scores(prediction, reference)
    if centrelines:
        typed |= _centreline_scores(prediction, reference)
    if is_untyped(prediction) or is_untyped(reference):
        typed = dict.fromkeys(typed, math.nan)
    found, true = prediction != BACKGROUND, reference != BACKGROUND
    scores = typed | _vessel_scores(found, true, vessel_probability, "vessel")
    if field_of_view is not None:
        inside = field_of_view.astype(bool)
        probability = None if vessel_probability is None else vessel_probability[inside]
        scores |= _vessel_scores(found[inside], true[inside], probability, "fov")
    return scores


def mean_scores(images: Sequence[Scores]) -> Scores:
    """Average each score over the images that have it."""
    return {key: _mean(scores[key] for scores in images) for key in images[0]}


def _overlap_scores(prediction: np.ndarray, reference: np.ndarray) -> Scores:
    anywhere = (prediction | reference) != 0
    found, true = prediction[anywhere], reference[anywhere]
    known = true != UNKNOWN
    both_typed = np.isin(found, (ARTERY, VEIN)) & np.isin(true, (ARTERY, VEIN))
    three = _confusion(found, true)
    three[BACKGROUND, BACKGROUND] += anywhere.size - found.size
    return {
        "av_dice": _mean(
            _dice(structure_mask(found[known], name), structure_mask(true[known], name))
            for name in TYPES
        ),
        "av_accuracy": _share((found == true)[both_typed]),
        "all_acc": _ratio(three.trace(), three.sum()),
        "all_f1": _weighted_f1(three),
        "vessel_rate": _ratio(three[1:, 1:].trace(), three[1:].sum()),
    }


def _centreline_scores(prediction: np.ndarray, reference: np.ndarray) -> Scores:
    known = reference != UNKNOWN
    on_lines = np.zeros((3, 3), np.int64)
    cldice, tree_length, branches = [], [], []
    for name, value in TYPES.items():
        found = structure_mask(prediction, name)
        cldice.append(_cldice(found & known, structure_mask(reference, name)))
        line = skeletonize(reference == value)
        on_lines += _confusion(prediction[line], reference[line])
        tree_length.append(_share(found[line]))
        branches.append(_branches_found(found, line))
    return {
        "av_cldice": _mean(cldice),
        "line_acc": _ratio(on_lines.trace(), on_lines.sum()),
        "line_f1": _weighted_f1(on_lines),
        "tree_length": _mean(tree_length),
        "branches": _mean(branches),
    }


def _vessel_scores(
    found: np.ndarray, true: np.ndarray, probability: np.ndarray | None, prefix: str
) -> Scores:
    hits = float(np.count_nonzero(found & true))
    false_alarms = np.count_nonzero(found) - hits
    misses = np.count_nonzero(true) - hits
    rejections = found.size - hits - false_alarms - misses
    margins = (
        (hits + false_alarms)
        * (hits + misses)
        * (rejections + false_alarms)
        * (rejections + misses)
    )
    dice = _ratio(2 * hits, 2 * hits + false_alarms + misses)
    scores = {
        "dice": dice,
        "f1": dice,
        "accuracy": _ratio(hits + rejections, found.size),
        "sensitivity": _ratio(hits, hits + misses),
        "specificity": _ratio(rejections, rejections + false_alarms),
        "precision": _ratio(hits, hits + false_alarms),
        "mcc": _ratio(hits * rejections - false_alarms * misses, math.sqrt(margins)),
        "auc": math.nan if probability is None else _auc(probability.ravel(), true.ravel()),
    }
    return {f"{prefix}_{name}": value for name, value in scores.items()}


def _auc(probability: np.ndarray, true: np.ndarray) -> float:
    """Area under the ROC curve, from the Mann-Whitney statistic."""
    positives = float(np.count_nonzero(true))
    wins = rankdata(probability)[true].sum() - positives * (positives + 1) / 2
    return _ratio(wins, positives * (true.size - positives))


def _confusion(found: np.ndarray, true: np.ndarray) -> np.ndarray:
    """3×3 counts in Hemelings' classes, with the reference along the rows."""
    cells = 3 * REFERENCE_AS_THREE[true] + PREDICTION_AS_THREE[found]
    return np.bincount(cells, minlength=9).reshape(3, 3)


def _weighted_f1(confusion: np.ndarray) -> float:
    sizes = confusion.sum(axis=1)
    f1 = 2 * confusion.diagonal() / np.maximum(sizes + confusion.sum(axis=0), 1)
    return _ratio(f1 @ sizes, sizes.sum())


def _dice(found: np.ndarray, true: np.ndarray) -> float:
    return _ratio(
        2 * np.count_nonzero(found & true), np.count_nonzero(found) + np.count_nonzero(true)
    )


def _cldice(found: np.ndarray, true: np.ndarray) -> float:
    if not (found & true).any():
        return _dice(found, true)
    precision = _share(true[skeletonize(found)])
    sensitivity = _share(found[skeletonize(true)])
    return 2 * precision * sensitivity / max(precision + sensitivity, 1e-12)


def _branches_found(found: np.ndarray, line: np.ndarray) -> float:
    around = cv2.boxFilter(
        line.view(np.uint8), -1, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT
    )
    between_junctions = line & (around <= 3)
    piece = cv2.connectedComponents(between_junctions.view(np.uint8))[1][between_junctions]
    lengths = np.bincount(piece)
    covered = np.bincount(piece, weights=found[between_junctions])
    return _share((covered >= BRANCH_FOUND_AT * lengths)[lengths >= SHORTEST_BRANCH])


def _share(flags: np.ndarray) -> float:
    return _ratio(np.count_nonzero(flags), flags.size)


def _ratio(part: float | np.number, whole: float | np.number) -> float:
    return float(part) / float(whole) if whole else math.nan


def _mean(values: Iterable[float]) -> float:
    known = [value for value in values if not math.isnan(value)]
    return _ratio(sum(known), len(known))
