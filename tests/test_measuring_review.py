"""Signing off a photograph's AVR, on drawn retinas whose vessels are known."""

import cmath
import math
from dataclasses import replace

import numpy as np
import pytest

import napari_retina as retina
from napari_retina.analysis.analysis import Analysis
from napari_retina.analysis.decisions import Annotation
from napari_retina.analysis.inputs import Photograph, Segmentation
from napari_retina.models.survey import Survey
from tests.rendering import CENTRE, DISC_RADIUS, SIDE, Vessel, labels_of, photograph_of, star

DISC = retina.Disc(centre=(CENTRE.real, CENTRE.imag), radius=DISC_RADIUS)
STAR = star()


@pytest.fixture(scope="module")
def drawn():
    return photograph_of(STAR)


def analysis_of(photograph, vessels, disc=DISC, annotation=None):
    """The drawing has no disc to find, so it is told what was found."""
    annotation = (annotation or Annotation()).imported(labels_of(vessels), "")
    analysis = Analysis(Photograph.of(photograph), annotation, Segmentation(checks=False))
    found = Survey(landmarks=retina.Landmarks(disc=disc), diameter=SIDE - 20)
    analysis.memory.values["survey"] = analysis.key("survey"), found
    return analysis


def with_label(vessels, index, label):
    return [one._replace(label=label) if n == index else one for n, one in enumerate(vessels)]


def is_about(question, vessel):
    direction = cmath.rect(1, math.radians(vessel.degrees))
    outwards = (complex(*question.place) - CENTRE) / direction
    return question.kind != "disc" and outwards.real > 0 and abs(outwards.imag) < 3


def question_about(analysis, vessel):
    return next((one for one in retina.review_measures(analysis) if is_about(one, vessel)), None)


def test_confirming_the_disc_and_twelve_trunks_ends_the_list_and_changes_no_figure(drawn):
    analysis = start = analysis_of(drawn, STAR)
    questions = retina.review_measures(analysis)
    changes = [question.expected_change for question in questions]
    assert changes == sorted(changes, reverse=True)
    assert sorted(question.kind for question in questions) == ["counted"] * 12 + ["disc"]
    assert question_about(analysis, STAR[0]).title == "Artery at 6 o'clock"
    assert question_about(analysis, STAR[7]).title == "Vein at 3 o'clock"
    for left in range(12, -1, -1):
        analysis = questions[0].answered("confirm")
        questions = retina.review_measures(analysis)
        assert len(questions) == left
    assert analysis.measurement.values == start.measurement.values


@pytest.mark.parametrize("index", [0, 1, 6, 9])
def test_a_wide_wrong_trunk_comes_early_and_one_answer_puts_it_right(drawn, index):
    wrong = with_label(STAR, index, retina.CROSSING - STAR[index].label)
    # Drawn arteries look like drawn veins, so only their order round the disc can tell.
    first = retina.review_measures(analysis_of(drawn, wrong))[:3]
    (question,) = (one for one in first if is_about(one, STAR[index]))
    after = question.answered("swap")
    assert np.array_equal(after.labels, labels_of(STAR))
    assert after.measurement.values["avr"] == question.avr_after("swap") != question.avr
    assert question_about(after, STAR[index]) is None


def test_leaving_out_gives_the_avr_that_was_promised(drawn):
    question = question_about(analysis_of(drawn, STAR), STAR[6])
    after = question.answered("leave out")
    assert after.measurement.values["avr"] == question.avr_after("leave out") > question.avr
    assert question_about(after, STAR[6]) is None


def test_a_confirmation_outlasts_edits_but_not_a_change_of_type(drawn):
    confirmed = question_about(analysis_of(drawn, STAR), STAR[1]).answered("confirm").annotation
    shortened = [vessel._replace(end=250) for vessel in STAR[:-1]]
    larger = DISC.model_copy(update={"radius": 70})
    assert question_about(analysis_of(drawn, shortened, larger, confirmed), STAR[1]) is None
    retyped = with_label(STAR, 1, retina.VEIN)
    assert question_about(analysis_of(drawn, retyped, DISC, confirmed), STAR[1]) is not None


def test_the_disc_is_asked_about_until_it_is_confirmed_or_placed(drawn):
    def disc_questions(analysis):
        return [one for one in retina.review_measures(analysis) if one.kind == "disc"]

    (question,) = disc_questions(analysis_of(drawn, STAR))
    with pytest.raises(retina.RetinaError, match="no answer here"):
        question.answered("swap")
    confirmed = question.answered("confirm").annotation
    elsewhere = DISC.model_copy(update={"radius": 66})
    assert disc_questions(analysis_of(drawn, STAR, elsewhere, confirmed))
    assert not disc_questions(analysis_of(drawn, STAR, DISC, Annotation().deciding(disc=elsewhere)))


def test_a_wide_untyped_vessel_comes_first_with_its_likelier_type(drawn):
    question = retina.review_measures(analysis_of(drawn, with_label(STAR, 6, retina.UNKNOWN)))[0]
    assert (question.kind, question.vessel_type) == ("untyped", "vein")
    assert np.array_equal(question.answered("confirm").labels, labels_of(STAR))


def test_labels_with_no_types_get_an_avr_by_answering(drawn):
    analysis = analysis_of(drawn, [vessel._replace(label=retina.UNKNOWN) for vessel in STAR])
    while questions := retina.review_measures(analysis):
        truth = next((one.label for one in STAR if is_about(questions[0], one)), None)
        is_wrong = truth and (truth == retina.ARTERY) != (questions[0].vessel_type == "artery")
        analysis = questions[0].answered("swap" if is_wrong else "confirm")
    assert np.array_equal(analysis.labels, labels_of(STAR))


def test_a_vessel_that_does_not_count_is_listed_only_if_it_could_change_avr():
    # The widest artery is labelled as a seventh vein, and is narrower than the other six.
    vessels = [*star(veins=(17, 16, 15, 14, 13.5, 13)), Vessel(retina.ARTERY, 4, 348)]
    photograph = photograph_of(vessels)
    wrong = analysis_of(photograph, with_label(vessels, 0, retina.VEIN))
    assert question_about(wrong, vessels[0]).kind == "too narrow"
    assert question_about(analysis_of(photograph, vessels), vessels[-1]) is None


def test_a_wide_vessel_without_a_readable_width_is_listed(drawn):
    # Nothing in the photograph lies under this one.
    unseen = Vessel(retina.VEIN, 14, 344, start=115, end=190)
    assert question_about(analysis_of(drawn, [*STAR, unseen]), unseen).kind == "unreadable"


def test_bad_input_is_refused(drawn):
    with pytest.raises(retina.RetinaError, match="no optic disc"):
        retina.review_measures(analysis_of(drawn, STAR, disc=None))
    with pytest.raises(retina.RetinaError, match="analyse"):
        retina.review_measures(drawn)
    analysis = analysis_of(drawn, STAR)
    with pytest.raises(retina.RetinaError, match="ungradable"):
        retina.review_measures(replace(analysis, annotation=analysis.annotation.ungradable("")))


def test_on_a_real_photograph_a_swap_changes_that_trunk_and_no_other(photograph):
    analysis = retina.analyse(photograph)
    trunks = [one for one in retina.review_measures(analysis) if one.kind == "counted"]
    places = tuple(np.rint([one.place for one in trunks]).astype(int).T)
    assert len(trunks) >= 6
    for index, question in enumerate(trunks):
        changed = question.answered("swap").labels[places] != analysis.labels[places]
        assert np.flatnonzero(changed).tolist() == [index]


def test_a_vein_that_is_counted_in_crae_on_a_hazy_photograph_comes_early(data):
    analysis = retina.analyse(data / "IDRiD/test/images/0222.jpg")
    trunks = [one for one in retina.review_measures(analysis) if one.kind == "counted"]
    # The vein runs straight down from the disc. Other weights may well get it right.
    (rank,) = (n for n, one in enumerate(trunks) if one.title.endswith("at 6 o'clock"))
    assert rank < 3 or trunks[rank].vessel_type == "vein"
