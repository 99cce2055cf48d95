"""Relabel, Swap and the type brush stay on the clicked vessel, and reach all of it."""

import numpy as np
import pytest

import napari_retina as retina
from benchmarks.relabels import relabel_figures, relabel_outcomes
from napari_retina import ARTERY, CROSSING, UNKNOWN, VEIN
from napari_retina.io.pairing import pair_folders
from tests.phantoms import ARTERIES, SHAPE, VEINS, draw_labels, mask, scene_of

SCOPES = ["segment", "vessel", "downstream"]

# Two vessels leave the disc, and their tips touch far from it.
UPPER = [(285, 75), (230, 200), (215, 350)]
LOWER = [(315, 75), (370, 200), (385, 350)]
MEETINGS = {
    "sharp": ([(250, 480), (300, 580)], [(350, 480), (300, 580)]),
    "blunt": ([(230, 480), (262, 535), (300, 555)], [(370, 480), (338, 535), (300, 555)]),
    "with a stub": ([(270, 480), (300, 550), (300, 590)], [(330, 480), (300, 550)]),
}


def share_changed(edit, labels, vessels, others=(), zoom=1):
    """Return the share of some vessels that an edit changes, apart from where others overlap."""
    own = (mask(vessels, zoom) > 0) & (mask(others, zoom) == 0)
    return np.mean(edit.applied_to(labels)[own] != labels[own])


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize("meeting", MEETINGS)
@pytest.mark.parametrize("present", ["right", "both arteries", "untyped"])
def test_a_relabel_does_not_turn_back_where_two_tips_touch(present, meeting, scope):
    upper_end, lower_end = MEETINGS[meeting]
    clicked, other = (7, UPPER + upper_end), (7, LOWER + lower_end)
    labels = draw_labels([other], [clicked])
    if present != "right":
        labels = np.uint8(UNKNOWN if present == "untyped" else ARTERY) * (labels > 0)
    edit = retina.relabel(
        scene_of(labels), (230, 200), UNKNOWN if present == "right" else VEIN, scope
    )
    assert share_changed(edit, labels, [clicked], [other]) > 0.88
    assert share_changed(edit, labels, [other], [clicked]) < 0.04


@pytest.mark.parametrize("scope", SCOPES)
def test_a_relabel_does_not_pass_over_the_disc_into_another_vessel(scope):
    clicked, other = (
        (7, [(300, 60), (200, 90), (120, 200)]),
        (7, [(300, 60), (400, 90), (480, 200)]),
    )
    labels = draw_labels([], [clicked, other])
    edit = retina.swap(scene_of(labels), (160, 145), scope)
    assert share_changed(edit, labels, [clicked], [other]) > 0.9
    assert share_changed(edit, labels, [other], [clicked]) < 0.1


@pytest.mark.parametrize("scope", ["vessel", "downstream"])
@pytest.mark.parametrize("column", [230, 260, 320, 380, 440, 500])
@pytest.mark.parametrize("wrong_half", ["near", "far"])
def test_a_vessel_is_followed_through_a_wrong_change_of_type(wrong_half, column, scope):
    true = draw_labels()
    is_wrong = (np.arange(SHAPE[1]) > column) == (wrong_half == "far")
    labels = np.where(is_wrong & (mask(ARTERIES) > 0), np.uint8(VEIN), true)
    fixed = retina.relabel(scene_of(labels), (245, 135), ARTERY, scope).applied_to(labels)
    assert np.mean(fixed[200, 205:555] & ARTERY) == 1
    assert np.mean(fixed[mask(VEINS) > 0] & VEIN > 0) > 0.99


# An artery comes to lie against a vein for a while, with no background between them.
ALONGSIDE = (7, [(280, 75), (270, 130), (291, 200), (291, 300), (220, 450)])
STRAIGHT = (11, [(300, 75), (300, 560)])


def side_by_side(zoom):
    labels = np.where(mask([STRAIGHT], zoom), np.uint8(VEIN), mask([ALONGSIDE], zoom))
    return labels, scene_of(labels, zoom=zoom)


@pytest.mark.parametrize("zoom", [1, 3])
@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize("row", [290, 301], ids=["artery", "vein"])
def test_a_relabel_keeps_to_its_side_of_two_vessels_that_lie_together(row, scope, zoom):
    labels, scene = side_by_side(zoom)
    edit = retina.relabel(scene, (row * zoom, 250 * zoom), UNKNOWN, scope)
    together = np.s_[:, 215 * zoom : 285 * zoom]
    is_own = labels == labels[row * zoom, 250 * zoom]
    is_changed = edit.applied_to(labels) != labels
    assert is_changed[together][is_own[together]].mean() > 0.97
    assert is_changed[(labels > 0) & ~is_own].mean() < 0.02


@pytest.mark.parametrize("zoom", [1, 3])
def test_the_type_brush_keeps_to_its_side_of_two_vessels_that_lie_together(zoom):
    labels, scene = side_by_side(zoom)
    stroke = zoom * np.array([(270, 130), (290, 200), (291, 300), (262, 360)])
    painted = retina.paint_type(scene, stroke, 14 * zoom, UNKNOWN).applied_to(labels)
    passed = np.s_[:, 135 * zoom : 355 * zoom]
    assert np.mean(painted[passed][labels[passed] == ARTERY] == UNKNOWN) > 0.98
    assert np.mean(painted[labels == VEIN] == VEIN) > 0.99


def test_the_type_brush_leaves_a_parallel_vessel_and_no_stripes_on_a_winding_one():
    columns = np.arange(150, 450, 3)
    winding = (5, np.column_stack([300 + 4 * np.sin(columns / 4), columns]))
    parallel = (5, [(314, 150), (314, 450)])
    labels = draw_labels([], [winding, parallel])
    edit = retina.paint_type(scene_of(labels), [(300, 150), (300, 450)], 18, ARTERY)
    assert np.array_equal(edit.applied_to(labels), draw_labels([winding], [parallel]))


def test_a_small_type_brush_paints_a_trunk_from_wall_to_wall():
    labels = draw_labels()
    edit = retina.paint_type(scene_of(labels), [(401, 320), (399, 480)], 2.5, ARTERY)
    assert not (edit.applied_to(labels)[390:410, 320:480] == VEIN).any()


@pytest.mark.parametrize("patch", [ARTERY, CROSSING])
def test_a_stripe_of_the_wrong_type_along_a_vessel_is_painted_over(patch):
    true = draw_labels()
    labels = true.copy()
    labels[395:401, 320:480] = patch
    assert np.array_equal(
        retina.relabel(scene_of(labels), (403, 400), VEIN).applied_to(labels), true
    )


@pytest.mark.parametrize("side", [4, 8, 16])
def test_a_checkerboard_is_refused(side):
    rows, cols = np.indices(SHAPE) // side
    scene = scene_of(np.uint8((rows + cols) % 2))
    with pytest.raises(retina.RetinaError, match="a mesh and not vessels"):
        retina.relabel(scene, (300, 300), VEIN)
    with pytest.raises(retina.RetinaError, match="a mesh and not vessels"):
        retina.review(scene)


@pytest.mark.parametrize("scope", SCOPES)
def test_the_inferior_vein_of_chase_11r_ends_at_the_rim(data, scope):
    (path,) = data.glob("CHASE_DB1/*/images/*11R*")
    prediction = retina.predict(path)
    scene = retina.Scene.of(path, prediction.labels, prediction)
    on_vein = (880, 378) if scope == "segment" else (640, 598)
    swapped = retina.swap(scene, on_vein, scope).applied_to(scene.labels)
    assert swapped[880, 378] == ARTERY
    kept = retina.relabel(scene, on_vein, VEIN, scope).applied_to(scene.labels)
    was_artery = scene.labels[570:900, :540] == ARTERY
    assert np.mean(kept[570:900, :540][was_artery] == ARTERY) > 0.97


def test_relabels_on_rite_are_clean_and_reach_far(data):
    rng, outcomes = np.random.default_rng(0), []
    for image, reference in pair_folders(data / "DRIVE/test/images", data / "DRIVE/test/av").pairs[
        :6
    ]:
        prediction = retina.predict(image)
        scene = retina.Scene.of(image, prediction.labels, prediction)
        outcomes += relabel_outcomes(scene, retina.read_labels(reference), rng, clicks=50)
    figures = relabel_figures(outcomes)
    assert figures["clean_relabels"] > 0.86
    assert figures["relabel_reach"] > 0.84
