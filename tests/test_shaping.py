"""Width, cut, faint vessels, specks and unknown regions, through the public functions."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import napari_retina as retina
from napari_retina import ARTERY, CROSSING, UNKNOWN, VEIN
from tests.phantoms import (
    ARTERY_TRUNK,
    CROSSING_POINT,
    VEIN_TRUNK,
    draw_labels,
    mask,
    scene_of,
)

TRUE = draw_labels()


def after(scene, function, *arguments):
    return function(scene, *arguments).applied_to(scene.labels)


def pieces(labels):
    return cv2.connectedComponents(np.uint8(labels > 0))[0] - 1


def everywhere(labels):
    rows, cols = labels.shape
    return [(0, 0), (0, cols), (rows, cols), (rows, 0)]


@pytest.fixture(scope="module")
def predicted(photograph):
    prediction = retina.predict(photograph)
    return retina.Scene.of(photograph, prediction.labels, prediction, retina.Landmarks())


@pytest.mark.parametrize("zoom", [1, 5])
@pytest.mark.parametrize("steps", [-4, -2, 2, 4])
def test_a_step_changes_the_width_by_about_a_pixel_of_a_small_photograph(zoom, steps):
    labels = draw_labels(zoom=zoom)
    changed = after(scene_of(labels, zoom=zoom), retina.change_width, (400 * zoom,) * 2, steps)
    sloping = np.s_[320 * zoom : 420 * zoom, 110 * zoom : 180 * zoom]
    gained = np.count_nonzero(changed[sloping], axis=0) - np.count_nonzero(labels[sloping], axis=0)
    per_step = max(1.1, 0.0005 * 590 * zoom) / np.cos(np.arctan(85 / 130))
    assert gained.mean() == pytest.approx(steps * per_step, abs=0.8)
    assert np.ptp(gained) <= 2
    assert np.array_equal(changed & ARTERY, labels & ARTERY)


def test_width_follows_the_scope():
    scene = scene_of(TRUE)
    segment, vessel, downstream = (
        after(scene, retina.change_width, (200, 220), 2, scope) != TRUE
        for scope in ("segment", "vessel", "downstream")
    )
    far_trunk, branch = np.s_[190:210, 500:520], np.s_[120:150, 320:360]
    assert [changed[far_trunk].any() for changed in (segment, vessel, downstream)] == [0, 1, 1]
    assert [changed[branch].any() for changed in (segment, vessel, downstream)] == [0, 0, 1]


@given(st.integers(0, 10**6), st.integers(1, 5), st.sampled_from(["vessel", "downstream"]))
def test_thinner_never_breaks_and_thicker_takes_only_background(predicted, place, steps, scope):
    labels = predicted.labels
    vessels = np.argwhere(labels)
    point = vessels[place * 7919 % len(vessels)]
    thinner = after(predicted, retina.change_width, point, -steps, scope)
    assert pieces(thinner) == pieces(labels)
    assert np.array_equal(thinner[thinner > 0], labels[thinner > 0])
    thicker = after(predicted, retina.change_width, point, steps, scope)
    assert np.array_equal(thicker[labels > 0], labels[labels > 0])
    assert pieces(thicker) == pieces(labels)


def test_a_thicker_vessel_keeps_clear_of_its_neighbour():
    labels = draw_labels([(5, [(300, 200), (300, 400)])], [(5, [(307, 200), (307, 400)])])
    thicker = after(scene_of(labels), retina.change_width, (300, 300), 5)
    assert thicker[295, 300] == ARTERY
    assert pieces(thicker) == 2


KISSING_ARTERY = (7, [(250, 150), (300, 280), (300, 320), (250, 450)])
KISSING_VEIN = (9, [(360, 150), (307, 280), (307, 320), (360, 450)])


@pytest.mark.parametrize("zoom", [1, 5])
@pytest.mark.parametrize("is_typed", [True, False], ids=["a click", "a stroke"])
def test_after_a_cut_relabel_stays_in_one_vessel(zoom, is_typed):
    artery, vein = mask([KISSING_ARTERY], zoom), mask([KISSING_VEIN], zoom)
    labels = np.where(artery, ARTERY, VEIN * vein) if is_typed else UNKNOWN * (artery | vein)
    stroke = [(303, 300)] if is_typed else [(303.4, 285), (303.4, 315)]
    scene = scene_of(np.uint8(labels), zoom=zoom)
    assert pieces(scene.graph.skeleton.mask) == 1

    scene = scene.with_labels(after(scene, retina.cut, np.multiply(stroke, zoom)))
    assert pieces(scene.graph.skeleton.owner >= 0) == pieces(scene.labels) == 2
    edit = retina.relabel(scene, (262 * zoom, 180 * zoom), VEIN, "downstream")
    assert edit.rows.max() < 304 * zoom
    assert edit.cols.max() > 440 * zoom


def test_a_click_cuts_a_branch_off_and_spares_its_parent():
    changed = after(scene_of(TRUE), retina.cut, [(192, 271)])
    assert pieces(changed) == pieces(TRUE) + 1
    assert changed[mask([ARTERY_TRUNK]) > 0].all()


def test_a_click_does_not_cut_a_crossing():
    with pytest.raises(retina.RetinaError, match="cross"):
        retina.cut(scene_of(TRUE), [CROSSING_POINT])


def test_specks_go_and_all_else_stays():
    labels = TRUE.copy()
    labels[500:502, 300:340] = VEIN
    specked = labels.copy()
    specked[100, 200] = specked[450:453, 300:303] = specked[0, 0] = CROSSING
    assert np.array_equal(after(scene_of(specked), retina.remove_specks), labels)
    assert not retina.remove_specks(scene_of(0 * labels))


def test_a_region_or_the_disc_becomes_unknown():
    scene = scene_of(TRUE)
    expected = TRUE.copy()
    expected[150:251, 350:421][TRUE[150:251, 350:421] > 0] = UNKNOWN
    square = [(150, 350), (150, 420), (250, 420), (250, 350)]
    assert np.array_equal(after(scene, retina.mark_unknown, square), expected)

    distances = np.hypot(*(np.indices(TRUE.shape).T - (300, 60)).T)
    marked = after(scene, retina.mark_unknown, [(310, 50)]) == UNKNOWN
    assert np.array_equal(marked[distances < 24], TRUE[distances < 24] > 0)
    assert not marked[distances > 26].any()
    assert not retina.mark_unknown(scene, [VEIN_TRUNK[1][1]])


def test_the_threshold_adds_or_removes_faint_vessels_in_the_region_alone(predicted):
    region = [(100, 100), (100, 500), (500, 500), (500, 100)]
    edits = [retina.threshold_region(predicted, region, level) for level in (0.1, 0.3, 0.7, 0.9)]
    assert len(edits[0]) > len(edits[1]) > 0 < len(edits[2]) < len(edits[3])
    for edit, adds in zip(edits, (True, True, False, False), strict=True):
        assert ((edit.values > 0) == adds).all()
        assert ((predicted.labels[edit.rows, edit.cols] == 0) == adds).all()
        assert (np.abs(np.array([edit.rows, edit.cols]) - 300) <= 200).all()
    assert pieces(edits[3].applied_to(predicted.labels)) <= pieces(predicted.labels)
    assert not retina.threshold_region(predicted, region, 0.5)


def test_the_threshold_respects_every_correction(predicted):
    labels = np.uint8(UNKNOWN * (predicted.labels > 0))
    labels[:, 400:] = 0
    labels[300:302, 500:560] = VEIN
    scene = predicted.with_labels(labels)
    assert not retina.threshold_region(scene, everywhere(labels), 0.95)

    more = after(scene, retina.threshold_region, everywhere(labels), 0.1)
    is_decided = (labels > 0) | (predicted.labels > 0)
    assert np.array_equal(more[is_decided], labels[is_decided])
    joining = more[(cv2.dilate(labels, np.ones((3, 3))) == UNKNOWN) & (more != labels)]
    assert (joining == UNKNOWN).mean() > 0.95


@pytest.mark.parametrize("points", [[(-50, 300)], [(-9e5, -9e5)], [(900, 900), (990, 950)]])
def test_gestures_off_the_photograph_change_nothing(predicted, points):
    assert not retina.cut(predicted, points)
    assert not retina.mark_unknown(predicted, points)
    assert not retina.change_width(predicted, points[0], 1)
    assert not retina.threshold_region(predicted, points, 0.1)
    assert not retina.threshold_region(predicted, points, 0.9)


def test_bad_input_is_refused_plainly(predicted):
    for call, words in [
        (lambda: retina.threshold_region(scene_of(TRUE), [(300, 300)], 0.2), "Segment first"),
        (lambda: retina.threshold_region(predicted, [(300, 300)], 20), "probability"),
        (lambda: retina.change_width(predicted, (300, 300), 1000), "steps"),
        (lambda: retina.cut(predicted, []), "points"),
        (lambda: retina.mark_unknown(predicted, (300, 300)), "points"),
    ]:
        with pytest.raises(retina.RetinaError, match=words):
            call()
