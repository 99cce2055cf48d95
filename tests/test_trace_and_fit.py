"""Trace, Connect and Fit, on rendered vessels whose widths are known."""

import cmath
import json
import math
from itertools import pairwise

import cv2
import numpy as np
import pytest

import napari_retina as retina
from benchmarks import plain_user
from benchmarks.pixel_error import Reference
from napari_retina import ARTERY, CROSSING, UNKNOWN, VEIN
from napari_retina.editing.review.forecast import RANKING_FILE
from napari_retina.io.pairing import pair_folders
from tests import phantoms
from tests.rendering import CENTRE, DISC_RADIUS, Vessel, labels_of, photograph_of, star

STAR = star()
# These are not labelled. The faint one runs close beside the widest vein.
FAINT = Vessel(ARTERY, 3, 33, shift=16)
MISSED = Vessel(VEIN, 9, 347)
ALL = [*STAR, FAINT, MISSED]


@pytest.fixture(scope="module")
def rendered():
    disc = retina.Disc(centre=(CENTRE.real, CENTRE.imag), radius=DISC_RADIUS)
    landmarks = retina.Landmarks(disc=disc)
    return retina.Scene.of(photograph_of(ALL), labels_of(STAR), landmarks=landmarks)


def on(vessel, distance, aside=0):
    """Return the point on a vessel at a distance from the disc's centre."""
    direction = cmath.rect(1, math.radians(vessel.degrees))
    point = CENTRE + complex(distance, vessel.shift + aside) * direction
    return point.real, point.imag


def width_of(mask, vessel, start, end):
    """Return the mean width of a mask along a stretch of a vessel."""
    stretch = labels_of([vessel._replace(start=start, end=end, width=vessel.width + 16)]) > 0
    return np.count_nonzero(mask & stretch) / (end - start)


def drawn_by(edit, scene):
    return edit.applied_to(scene.labels) != scene.labels


@pytest.mark.parametrize("vessel", [FAINT, MISSED], ids=["faint beside a vein", "wide"])
@pytest.mark.parametrize("miss", [0, 2])
def test_a_trace_stays_on_its_vessel_and_is_never_wider(rendered, vessel, miss):
    edit = retina.trace(rendered, [on(vessel, 150, miss), on(vessel, 260, -miss)], vessel.label)
    drawn = drawn_by(edit, rendered)
    assert (labels_of([vessel]) > 0)[drawn].mean() > 0.95
    assert 0.4 * vessel.width < width_of(drawn, vessel, 160, 250) <= vessel.width
    assert cv2.connectedComponents(drawn.view(np.uint8))[0] == 2


@pytest.mark.parametrize("order", [1, -1], ids=["outwards", "inwards"])
def test_a_trace_into_a_bleed_tapers_and_makes_no_club(rendered, order):
    bleed = Vessel(VEIN, 22, MISSED.degrees, start=235, end=265)
    landmarks = retina.Landmarks(disc=rendered.graph.disc)
    scene = retina.Scene.of(photograph_of([*ALL, bleed]), rendered.labels, landmarks=landmarks)
    drawn = drawn_by(retina.trace(scene, [on(MISSED, 120), on(MISSED, 262)][::order], VEIN), scene)
    widths = [width_of(drawn, MISSED, start, start + 32) for start in range(128, 250, 32)]
    assert all(later < earlier + 0.3 for earlier, later in pairwise(widths))
    assert MISSED.width / 2 < widths[0] < MISSED.width


def test_a_branch_is_no_wider_than_its_parent():
    thin_parent = (3, phantoms.ARTERY_TRUNK[1])
    scene = phantoms.scene_of(phantoms.draw_labels([thin_parent], []))
    edit = retina.trace(scene, [(200, 440), (270, 540)])
    assert 120 < len(edit) < 3.5 * 122


@pytest.mark.parametrize(
    ("chosen", "drawn"),
    [(None, {VEIN, CROSSING}), (VEIN, {VEIN, CROSSING}), (ARTERY, {ARTERY}), (UNKNOWN, {UNKNOWN})],
)
def test_a_trace_from_a_vein_across_an_artery_has_the_chosen_type(chosen, drawn):
    scene = phantoms.scene_of(phantoms.draw_labels(veins=[phantoms.VEIN_TRUNK]))
    assert set(retina.trace(scene, [(397, 252), (131, 423)], chosen).values.tolist()) == drawn


def test_a_crossing_is_no_type_to_draw(rendered):
    with pytest.raises(retina.RetinaError, match="artery, vein or unknown"):
        retina.trace(rendered, [on(MISSED, 150), on(MISSED, 260)], CROSSING)


def test_each_step_makes_a_trace_thicker(rendered):
    ends = [on(MISSED, 150), on(MISSED, 260)]
    sizes = [len(retina.trace(rendered, ends, VEIN, thicker)) for thicker in (-99, -2, 0, 2)]
    assert 100 < sizes[0] < sizes[1] < sizes[2] < sizes[3]


@pytest.mark.parametrize("aside", [4, 6, 8])
def test_connect_just_beside_a_thin_vessel_makes_no_blob(rendered, aside):
    thin = STAR[5]
    assert len(retina.connect(rendered, on(thin, 200, aside), ARTERY)) < 15


@pytest.mark.parametrize("widening", [0.55, 1.7])
def test_fitting_brings_every_width_near_the_true_one(rendered, widening):
    scene = rendered.with_labels(
        labels_of([vessel._replace(start=110) for vessel in STAR], widening)
    )
    fitted = retina.fit_all(scene).applied_to(scene.labels)
    for vessel in STAR[:6] + STAR[7:]:
        assert 0.65 < width_of(fitted == vessel.label, vessel, 160, 300) / vessel.width < 1
    is_kept = (fitted > 0) & (scene.labels > 0)
    assert np.array_equal(fitted[is_kept], scene.labels[is_kept])


def test_fitting_one_vessel_centres_it_and_leaves_the_others(rendered):
    vein = STAR[8]
    others = labels_of([vessel for vessel in STAR if vessel is not vein])
    scene = rendered.with_labels(others | labels_of([vein._replace(shift=3)]))
    fitted = retina.fit(scene, on(vein, 200)).applied_to(scene.labels)
    assert np.array_equal(fitted[others > 0], others[others > 0])
    assert (labels_of([vein]) > 0)[fitted != others].mean() > 0.97


def test_fitting_leaves_a_label_under_which_the_photograph_shows_nothing(rendered):
    false = Vessel(VEIN, 8, 78, start=220, end=300)
    scene = rendered.with_labels(labels_of([*STAR, false]))
    assert len(retina.fit(scene, on(false, 260))) == 0


def test_fitting_a_real_prediction_breaks_no_vessel(photograph):
    labels = retina.segment(photograph)
    fitted = retina.fit_all(retina.Scene.of(photograph, labels)).applied_to(labels)
    assert np.array_equal(fitted == CROSSING, labels == CROSSING)
    _, before = cv2.connectedComponents(labels)
    _, after = cv2.connectedComponents(fitted)
    for tree in np.flatnonzero(np.bincount(before.ravel()) > 2000)[1:]:
        pieces = np.bincount(after[before == tree])[1:]
        assert pieces.max() > 0.99 * pieces.sum()


def test_review_proposes_to_fit_a_vessel_that_is_far_too_wide(rendered):
    vein = STAR[9]
    scene = rendered.with_labels(rendered.labels | labels_of([vein._replace(start=120)], 1.9))
    first = retina.review(scene)[0]
    assert first.doubt.kind == "too wide"
    assert first.expected_gain > 100
    assert width_of(first.doubt.fix().applied_to(scene.labels) > 0, vein, 160, 300) < vein.width


def test_labels_that_are_too_wide_throughout_are_fitted_by_four_items(rendered):
    scene = rendered.with_labels(labels_of([vessel._replace(start=120) for vessel in STAR], 1.9))
    items = [item for item in retina.review(scene) if item.doubt.kind == "too wide"]
    assert len(items) == 4
    assert sum(len(item.doubt.fix()) for item in items) > 0.3 * np.count_nonzero(scene.labels)


def test_a_fragment_of_a_vessel_is_not_taken_for_an_island(rendered):
    vein = STAR[11]
    others = [vessel for vessel in STAR if vessel is not vein]
    broken = [vein._replace(end=270), vein._replace(start=275, end=305)]
    items = retina.review(rendered.with_labels(labels_of(others + broken)))
    assert {item.doubt.kind for item in items} & {"gap", "island"} == {"gap"}


def test_a_grey_photograph_whose_vessels_have_no_types_is_reviewed(photograph):
    grey = photograph[..., 1]
    prediction = retina.predict(grey)
    items = retina.review(retina.Scene.of(grey, prediction.labels, prediction), most_items=200)
    assert {"gap", "faint vessel"} <= {item.doubt.kind for item in items}


def test_labels_that_are_no_vessels_are_not_reviewed():
    squares = np.indices(phantoms.SHAPE) // 6
    lattice = np.uint8(ARTERY) * (squares.sum(axis=0) % 2 == 0)
    with pytest.raises(retina.RetinaError, match="they have over 5000 forks"):
        retina.review(phantoms.scene_of(lattice))


def test_the_ranking_was_fitted_to_the_shipped_model():
    fitted_on = json.loads(RANKING_FILE.read_bytes())["fitted on"]
    assert fitted_on["model"]["sha256"] == retina.load_model("compact").sha256


def test_a_plain_users_traces_make_real_labels_better(data):
    traces = []
    folder = data / "DRIVE/test"
    for image, labels in pair_folders(folder / "images", folder / "av").pairs[:5]:
        prediction = retina.predict(image)
        scene = retina.Scene.of(image, prediction.labels, prediction)
        reference = Reference(retina.read_labels(labels), scene.graph.diameter)
        traces += plain_user.traces(scene, reference)
    assert np.mean([trace.gain > 0 for trace in traces]) >= 0.88
    assert sum(trace.right for trace in traces) >= 0.85 * sum(trace.drawn for trace in traces)
