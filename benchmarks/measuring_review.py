"""How early the measuring review finds a wrong trunk: python -m benchmarks.measuring_review DATA

Each counted trunk that the model has right is swapped in turn, with its whole tree, so that no
change of type along it gives it away. A simulated grader, who knows the reference, also answers
every question about the model's own labels. `--fit` fits the chances on the training folders.
"""

import argparse
import json
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

import napari_retina as retina
from benchmarks.damage import blur, haze
from napari_retina.analysis.analysis import Analysis
from napari_retina.analysis.decisions import Annotation
from napari_retina.analysis.inputs import Photograph, Segmentation
from napari_retina.editing.measuring_review.chances import WEIGHTS_FILE
from napari_retina.editing.measuring_review.questions import OTHER_TYPE, Question
from napari_retina.editing.measuring_review.type_clues import (
    CLUES,
    SIGNS,
    model_log_odds,
    type_clues,
)
from napari_retina.editing.measuring_review.zone_b import Vessel, ZoneB
from napari_retina.io.pairing import pair_folders
from napari_retina.measures.centrelines import labels_at
from napari_retina.models.prediction import Prediction

TRAINING_SETS = ("DRIVE/train", "HRF/train")
LARGEST_SIDE = 1500  # Training photographs are shrunk to this, as the clues are free of scale.
SWAPS_FOR_FITTING = 3
# The model errs less on what it was trained on, so a label's log odds are lowered by this much.
FAMILIARITY = 1
FIRST = 3


def photographs(folder: Path) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for image, reference in pair_folders(folder / "images", folder / "av").pairs:
        yield retina.load_photograph(image), retina.read_labels(reference)


def analysed(photograph: np.ndarray) -> Analysis:
    return Analysis(Photograph.of(photograph), segmentation=Segmentation(checks=False))


def true_type(vessel: Vessel, reference: np.ndarray) -> str:
    """Give the reference's type along most of a vessel, "none" for no vessel, or "" if unclear."""
    shares = np.bincount(labels_at(reference, vessel.line), minlength=3) / len(vessel.line)
    if shares[retina.BACKGROUND] > 0.8:
        return "none"
    if shares[retina.ARTERY] > 0.5:
        return "artery"
    return "vein" if shares[retina.VEIN] > 0.5 else ""


def is_wrong(question: Question, reference: np.ndarray) -> bool:
    vessel = question.vessel
    return vessel is not None and true_type(vessel, reference) == OTHER_TYPE[question.vessel_type]


def right_trunks(questions: list[Question], reference: np.ndarray) -> list[Question]:
    counted = [question for question in questions if question.kind == "counted"]
    return [one for one in counted if true_type(one.vessel, reference) == one.vessel_type]


def spoilt(question: Question) -> Analysis:
    """Swap a trunk, and leave no confirmation that would keep it off the list."""
    swapped = question.answered("swap")
    return replace(swapped, annotation=Annotation().imported(swapped.labels, ""))


def with_prediction(analysis: Analysis, prediction: Prediction | None) -> Analysis:
    analysis.memory.values["prediction"] = analysis.key("prediction"), prediction
    return analysis


def fooled(prediction: Prediction, changed: np.ndarray) -> Prediction:
    """Exchange the probabilities of artery and vein wherever the labels were changed."""
    is_changed = prediction.frame.coverage(changed) > 0
    artery, vein = prediction.maps["artery"], prediction.maps["vein"]
    exchanged = {
        "artery": np.where(is_changed, vein, artery),
        "vein": np.where(is_changed, artery, vein),
    }
    return replace(prediction, maps=prediction.maps | exchanged)


def swapped_trunks(questions: list[Question], reference: np.ndarray) -> Iterator[tuple[str, bool]]:
    """Yield each case for each swapped trunk, and whether that is among the first questions."""
    for question in right_trunks(questions, reference):
        prediction = question.analysis.result("prediction")
        analysis = spoilt(question)
        changed = analysis.labels != question.analysis.labels
        scene = question.scene.with_labels(analysis.labels)
        cases = {
            "swapped, probabilities as predicted": prediction,
            "swapped, probabilities swapped too": fooled(prediction, changed),
            "swapped, no prediction": None,
        }
        for case, shown in cases.items():
            first = retina.review_measures(with_prediction(analysis, shown), scene)[:FIRST]
            vessels = [one.vessel for one in first if one.vessel]
            yield case, any(labels_at(changed, vessel.line).mean() > 0.5 for vessel in vessels)


def signed_off(analysis: Analysis, reference: np.ndarray) -> tuple[Analysis, int]:
    """Answer every question as the reference does, and count the keys, with N and W."""
    keys = 2
    while questions := retina.review_measures(analysis):
        question, answer = questions[0], "confirm"
        if is_wrong(question, reference):
            answer = "swap"
        elif question.kind == "counted" and true_type(question.vessel, reference) == "none":
            answer = "leave out"
        analysis = question.answered(answer)
        keys += 1
        assert keys < 100, "the questions do not end"
    return analysis, keys


def report(folder: Path) -> None:
    hits, keys, gaps, seconds, real_ranks = defaultdict(list), [], [], [], []
    for photograph, reference in photographs(folder):
        analysis = analysed(photograph)
        before = analysis.measurement
        start = time.process_time()
        questions = retina.review_measures(analysis)
        seconds.append(time.process_time() - start)
        for rank, question in enumerate(questions, 1):
            if question.kind == "counted" and is_wrong(question, reference):
                real_ranks.append(rank)
                hits["counted trunks that the model has wrong"].append(rank <= FIRST)
        for case, is_hit in swapped_trunks(questions, reference):
            hits[case].append(is_hit)
        finished, count = signed_off(analysis, reference)
        keys.append(count)
        theirs = retina.measure(photograph, reference, before.landmarks)
        gaps.append([one.values["avr"] for one in (before, finished.measurement, theirs)])

    print(f"{folder}, {len(keys)} photographs")
    for case, found in hits.items():
        print(f"  {case}: {sum(found)} of {len(found)} in the first three ({np.mean(found):.1%})")
    print(f"  the ranks of those that the model has wrong: {sorted(real_ranks)}")
    print(f"  key presses: {np.mean(keys):.1f} on average, from {min(keys)} to {max(keys)}")
    ratios = np.array(gaps, float)
    before_gap, after_gap = np.nanmean(abs(ratios[:, :2] - ratios[:, 2:]), axis=0)
    print(f"  AVR differs from the reference's by {before_gap:.3f} before, {after_gap:.3f} after")
    print(f"  making the list takes {np.median(seconds):.2f} s of CPU")


def examples(analysis: Analysis, reference: np.ndarray, prediction: Prediction) -> list[list]:
    """Give a row for each vessel: its clues, its label, the model's odds, and whether an artery."""
    zone_b, photograph = ZoneB(analysis), analysis.photograph.pixels
    scene = retina.Scene.of(photograph, analysis.labels, landmarks=zone_b.measurement.landmarks)
    rows = []
    for vessel, clues in zip(
        zone_b.vessels, type_clues(scene, photograph, zone_b.vessels), strict=True
    ):
        truth = true_type(vessel, reference)
        if truth in OTHER_TYPE:
            odds = model_log_odds(prediction, vessel)
            rows.append([*clues, SIGNS[vessel.vessel_type], odds, truth == "artery"])
    return rows


def training_copies(data: Path) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield each photograph and a poor copy, as the model hardly errs on what it was trained on."""
    for name in TRAINING_SETS:
        for whole, labels in photographs(data / name):
            zoom = min(1, LARGEST_SIDE / max(labels.shape))
            photograph = cv2.resize(whole, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
            size = photograph.shape[1::-1]
            reference = cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST_EXACT)
            field = retina.find_field_of_view(photograph)
            yield photograph, reference
            yield haze(blur(photograph, field, 0.0015), field, 0.4), reference


def regression(inputs: np.ndarray, truth: np.ndarray, offset: np.ndarray | float = 0) -> np.ndarray:
    """Fit logistic weights. There is no bias, as nothing favours either type beforehand."""
    scales = np.sqrt((inputs**2).mean(axis=0))
    scaled = inputs / scales

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = scaled @ weights + offset
        value = (np.logaddexp(0, log_odds) - truth * log_odds).sum() + weights @ weights / 2
        return value, scaled.T @ (expit(log_odds) - truth) + weights

    return minimize(loss, np.zeros(len(scales)), jac=True).x / scales


def fit(data: Path) -> None:
    """Weigh the clues where labels are often wrong, and the label and model where they are real."""
    rng, real, swapped = np.random.default_rng(0), [], []
    for photograph, reference in training_copies(data):
        analysis = analysed(photograph)
        prediction = analysis.result("prediction")
        real += examples(analysis, reference, prediction)
        trunks = right_trunks(retina.review_measures(analysis), reference)
        for index in rng.permutation(len(trunks))[:SWAPS_FOR_FITTING]:
            swapped += examples(spoilt(trunks[index]), reference, prediction)

    together = np.array(real + swapped)
    clue_weights = regression(together[:, :-2], together[:, -1])[:-1]
    clues, (signs, odds, truth) = np.array(real)[:, :-3], np.array(real)[:, -3:].T
    (label,) = regression(signs[:, None], truth, clues @ clue_weights)
    beside, model = regression(np.column_stack([signs, odds]), truth, clues @ clue_weights)
    wrong = np.count_nonzero((signs > 0) != truth)
    weights = {
        "fitted on": (
            f"compact's labels of {' and '.join(TRAINING_SETS)} and of a hazy copy of each "
            f"photograph: {len(real)} vessels, {wrong} of them wrong, and {len(swapped)} more "
            "from labels with one trunk swapped"
        ),
        "clues": dict(zip(CLUES, clue_weights.round(3).tolist(), strict=True)),
        "label": round(label - FAMILIARITY, 3),
        "model": round(model, 3),
        "label beside model": round(beside - FAMILIARITY, 3),
    }
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n")
    print(WEIGHTS_FILE.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=["DRIVE/test", "LES-AV/test"])
    parser.add_argument("--fit", action="store_true", help="Write new weights, and report nothing.")
    arguments = parser.parse_args()
    if arguments.fit:
        fit(arguments.data)
        return
    for name in arguments.sets:
        report(arguments.data / name)


if __name__ == "__main__":
    main()
