"""Ranking the disc and the vessels of zone B by what each could do to AVR."""

import math
from contextlib import suppress
from functools import partial

import numpy as np

from napari_retina.analysis.analysis import Analysis
from napari_retina.editing.measuring_review.chances import chance_of_artery, chance_of_leaving_out
from napari_retina.editing.measuring_review.confirmations import (
    is_disc_confirmed,
    is_vessel_confirmed,
)
from napari_retina.editing.measuring_review.questions import OTHER_TYPE, Question
from napari_retina.editing.measuring_review.type_clues import type_clues
from napari_retina.editing.measuring_review.zone_b import Vessel, ZoneB
from napari_retina.editing.scene import Scene
from napari_retina.errors import RetinaError
from napari_retina.measures.choosing import MOST_TRUNKS
from napari_retina.models.prediction import Prediction
from napari_retina.vessels.landmarks import Disc

LEAST_CHANGE = 0.001  # A vessel that does not count is asked about if it could do this much.
NO_AVR_CHANGE = 0.1  # Gaining or losing the AVR altogether counts as a change of this much.
# Widths are read anew after a change of type, which moves AVR by about this much more or less.
REREADING = 0.02

# These are estimates: how often a found disc is off, and then by what share of its radius.
DISC_OFF_CHANCE = 0.05
DISC_OFF = 0.15
UNREADABLE_CHANCE = 0.2  # So often, a vessel without a width could have one with better labels.


def review_measures(analysis: Analysis, scene: Scene | None = None) -> list[Question]:
    """List what a person should confirm before trusting a photograph's AVR.

    The list has the disc, every trunk in CRAE and CRVE, and any other vessel of zone B that could
    well change AVR. What has been confirmed, placed by hand or left out is not asked about.

    Parameters
    ----------
    analysis : Analysis
        What `analyse` or `Question.answered` returned. If it holds a prediction, the model's
        opinion of each type counts too. No prediction is made for that alone.
    scene : Scene, optional
        The scene of the same labels and disc, if there is one already. It only saves time.

    Returns
    -------
    list of Question
        The one with the largest `expected_change` of AVR comes first. Each has its `kind`, `title`,
        `text`, `place` and `error_probability`. For an answer of "confirm", "swap" or "leave out",
        `avr_after(answer)` gives the AVR and `answered(answer)` the next analysis.

    Raises
    ------
    RetinaError
        If the photograph cannot be measured, or its disc or zone B is not in view.

    Examples
    --------
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> questions = retina.review_measures(retina.analyse(PHOTOGRAPH))
    >>> trunk = next(question for question in questions if question.kind == "counted")
    >>> trunk.avr_after("swap") != trunk.avr
    True
    >>> remaining = retina.review_measures(trunk.answered("confirm"))
    >>> len(questions) - len(remaining)
    1
    """
    if not isinstance(analysis, Analysis):
        raise RetinaError("give what retina.analyse(photograph) returns")
    zone_b, decisions = ZoneB(analysis), analysis.decisions
    photograph, prediction = analysis.photograph.pixels, _prediction_at_hand(analysis)
    landmarks = zone_b.measurement.landmarks
    scene = scene or Scene.of(photograph, analysis.labels, prediction, landmarks)
    scene = scene.with_labels(analysis.labels).with_disc(zone_b.disc)
    ask = partial(Question, zone_b=zone_b, analysis=analysis, scene=scene, prediction=prediction)

    questions = []
    if not is_disc_confirmed(zone_b.disc, decisions):
        questions.append(ask("", DISC_OFF_CHANCE, DISC_OFF_CHANCE * _disc_change(zone_b), None))
    clues: list[np.ndarray] = []
    if zone_b.vessels:
        clues = list(type_clues(scene, photograph, zone_b.vessels))
    for vessel, its_clues in zip(zone_b.vessels, clues, strict=True):
        if is_vessel_confirmed(vessel, decisions):
            continue
        artery = chance_of_artery(vessel, its_clues, prediction)
        chances = {"artery": artery, "vein": 1 - artery}
        likelier = "artery" if artery > 0.5 else "vein"
        asked = vessel.vessel_type if vessel.vessel_type in chances else likelier
        change = _vessel_change(zone_b, vessel, chances)
        # The types count in equal numbers, so two untyped vessels may matter only together.
        is_wanting = vessel.status == "untyped" and zone_b.is_among_widest(vessel, asked)
        if vessel.status == "counted" or is_wanting or change >= LEAST_CHANGE:
            questions.append(ask(asked, chances[OTHER_TYPE[asked]], change, vessel))
    return sorted(questions, key=lambda question: question.expected_change, reverse=True)


def _prediction_at_hand(analysis: Analysis) -> Prediction | None:
    with suppress(RetinaError):  # The model's file is gone, and a person's labels do not need it.
        return analysis.recall("prediction")
    return None


def _vessel_change(zone_b: ZoneB, vessel: Vessel, chances: dict[str, float]) -> float:
    """Sum what each type, and leaving the vessel out, would do to AVR, each times its chance."""

    def change_with(vessel_type: str | None) -> float:
        is_as_it_is = vessel_type == vessel.vessel_type and vessel.status != "unreadable"
        avr = zone_b.avr_with(vessel, vessel_type)
        if avr is None and zone_b.avr is None and not is_as_it_is:
            return NO_AVR_CHANGE * _prominence(zone_b, vessel)
        change = _change(zone_b.avr, avr)
        if vessel_type is None or vessel_type == vessel.vessel_type or avr is None:
            return change
        is_near = zone_b.is_nearly_counted(vessel, vessel_type)
        return math.hypot(change, REREADING) if is_near else change

    change = sum(chance * change_with(name) for name, chance in chances.items())
    if vessel.status == "unreadable":
        return UNREADABLE_CHANCE * change
    if vessel.status == "counted":
        change += chance_of_leaving_out(vessel) * change_with(None)
    return change


def _prominence(zone_b: ZoneB, vessel: Vessel) -> float:
    """While there is no AVR, the widest vessels are those that are most needed for one."""
    widths = sorted((other.trunk.width for other in zone_b.vessels), reverse=True)
    if vessel.trunk.width not in widths[: 2 * MOST_TRUNKS]:
        return 0
    return (vessel.trunk.width / widths[0]) ** 2


def _disc_change(zone_b: ZoneB) -> float:
    """Average what a smaller, a larger and a shifted disc would do to AVR."""
    (row, col), radius = zone_b.disc.centre, zone_b.disc.radius
    error = DISC_OFF * radius
    shifts = ((error, 0), (-error, 0), (0, error), (0, -error))
    discs = [Disc(centre=(row + down, col + right), radius=radius) for down, right in shifts]
    discs += [Disc(centre=(row, col), radius=radius + more) for more in (error, -error)]
    return float(np.mean([_change(zone_b.avr, zone_b.avr_around(disc)) for disc in discs]))


def _change(before: float | None, after: float | None) -> float:
    if before is None or after is None:
        return 0 if before == after else NO_AVR_CHANGE
    return abs(after - before)
