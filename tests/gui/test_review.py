"""Both jobs of the Review tab, by mouse and keys."""

import numpy as np
import pytest
from qtpy.QtTest import QTest
from scipy.ndimage import grey_dilation

import napari_retina as retina
from napari_retina.gui.review import review_list
from napari_retina.gui.workspace.layers import SHADE
from napari_retina.gui.workspace.preferences import remembered_settings
from napari_retina.gui.workspace.preview import RING
from tests.gui.driver import CONTROL, LEFT, PLAIN
from tests.phantoms import ARTERY_TRUNK, VEIN_TRUNK, draw_labels, draw_photograph


@pytest.fixture
def measuring(gui):
    gui.segment()
    gui.tab("Review")
    gui.press("For measuring")
    return gui


def asked(gui):
    walk = gui.app.review.measuring
    gui.wait(lambda: not walk.is_waiting and not walk.task.busy)
    return walk.current


def questions(gui):
    listed = gui.app.review.measuring.list
    gui.wait(lambda: listed.questions is not None)
    return listed.questions


def go_to(gui, kind):
    row = [question.kind for question in questions(gui)].index(kind)
    table = gui.panel.review_page.measuring.table
    item = table.topLevelItem(row)
    table.scrollToItem(item)
    QTest.mouseClick(table.viewport(), LEFT, PLAIN, table.visualItemRect(item).center())
    assert asked(gui).kind == kind
    return asked(gui)


def reopen(gui, photograph):
    gui.viewer.layers.clear()
    gui.viewer.add_image(photograph)
    gui.wait(lambda: gui.document.has_labels and gui.document.landmarks)
    gui.wait(lambda: not gui.app.live.locating.busy)


def test_each_answer_gives_the_promised_avr_and_is_one_undo_step(measuring):
    gui, page = measuring, measuring.panel.review_page.measuring
    gui.key("Y")
    assert "No question is on show" in gui.message
    before, listed = gui.labels.copy(), [question.place for question in questions(gui)]
    for key, answer in (("Y", "confirm"), ("S", "swap"), ("X", "leave out")):
        question = go_to(gui, "counted")
        promise = page.answers[answer].text()
        assert not gui.document.layers.labels.visible
        gui.key(key)
        assert promise.endswith(f"{gui.document.analysis.measurement.values['avr']:.3f}")
        assert np.array_equal(gui.labels, before) == (key != "S")
        assert not any(map(question.is_about_same, questions(gui)))
        gui.key("Z", CONTROL)
        assert np.array_equal(gui.labels, before)
        assert [question.place for question in questions(gui)] == listed
    assert not gui.document.undo()


def test_signing_off_is_saved_and_the_job_is_remembered(measuring, photograph):
    gui = measuring
    count = len(questions(gui))
    gui.tab("Label")
    gui.key("N")
    assert gui.panel.review_page.isVisible()
    skipped = asked(gui)
    gui.key("N")
    for _ in range(count - 1):
        assert not asked(gui).is_about_same(skipped)
        gui.key("Y")
    assert asked(gui).is_about_same(skipped)
    gui.press("Y   Yes")
    assert asked(gui) is None
    assert "Nothing is left" in gui.message
    assert gui.document.layers.labels.visible
    assert gui.document.annotation.labels is None
    reopen(gui, photograph)
    assert questions(gui) == []
    assert not gui.app.review.measuring.list.obstacle
    assert remembered_settings().review_job == "measuring"


def test_the_labels_come_back_whenever_the_walk_is_left(measuring):
    gui = measuring
    ways_out = [
        lambda: gui.key("Escape"),
        lambda: gui.key("R"),
        lambda: gui.tab("Inspect"),
        lambda: gui.press("For labelling"),
    ]
    for leave in ways_out:
        gui.key("N")
        assert gui.app.hand.tool == "pan"
        assert not gui.document.layers.labels.visible
        leave()
        assert gui.document.layers.labels.visible
        assert not len(gui.viewer.layers["question"].data)
    gui.key("S")
    assert gui.app.hand.tool == "swap"


def test_a_disc_that_was_dragged_is_not_asked_about_again(measuring):
    gui = measuring
    row, col = go_to(gui, "disc").place
    gui.key("X")
    assert "drag it" in gui.message
    gui.key("G")
    gui.wait(lambda: gui.app.measuring.measurer.result)
    gui.drag((row, col), (row + 3, col), (row + 6, col))
    gui.key("N")
    assert asked(gui).zone_b.disc.centre[0] == pytest.approx(row + 6, abs=1)
    assert "disc" not in [question.kind for question in questions(gui)]


def test_fixes_by_keys_and_dismissals_are_remembered(gui, photograph):
    gui.segment()
    gui.tab("Review")
    reviewer, before = gui.app.reviewer, gui.labels.copy()
    # A second reader's differences head the list, whatever the model got wrong.
    theirs = np.where(np.isin(before, (retina.ARTERY, retina.VEIN)), 3 - before, before)

    def listed():
        gui.wait(lambda: reviewer.list.items is not None)
        return [item.dismissal for item in reviewer.list.items]

    gui.wait(lambda: gui.document.landmarks and not gui.app.live.locating.busy)
    reviewer.list.use_second_reader(theirs)
    gui.key("Y")
    assert "No fix is on show" in gui.message
    zoom = gui.viewer.scene.camera.zoom
    gui.key("N")
    first = reviewer.current
    assert gui.viewer.scene.camera.zoom > zoom
    fixed = first.doubt.fix().applied_to(before)
    gui.hover((300, 300))
    gui.key("Y")
    assert np.array_equal(gui.labels, fixed)
    second = reviewer.current
    gui.key("X")
    assert first.dismissal not in listed()
    assert second.dismissal not in listed()
    gui.key("Z", CONTROL)
    assert second.dismissal in listed()
    gui.key("Z", CONTROL)
    assert first.dismissal in listed()
    reviewer.go_to(first)
    gui.key("X")
    reopen(gui, photograph)
    reviewer.list.use_second_reader(theirs)
    assert first.dismissal not in listed()
    assert second.dismissal in listed()


def test_after_the_fixes_n_shows_all_that_is_unseen_and_decides_nothing(
    gui, photograph, monkeypatch
):
    monkeypatch.setattr(review_list, "review", lambda *arguments: retina.review(*arguments)[:2])
    gui.segment()
    gui.tab("Review")
    reviewer, seen = gui.app.reviewer, gui.app.reviewer.seen
    gui.wait(lambda: seen.coverage and gui.document.landmarks and reviewer.list.items is not None)
    seen.note_view()
    assert seen.coverage.share_seen == 0  # The whole photograph is too small to judge.
    gui.press("Shade the rest")
    assert gui.viewer.layers[SHADE].data.mean() > 0.7

    gui.viewer.scene.camera.zoom *= 4
    gui.wait(lambda: seen.coverage.share_seen > 0)
    share = seen.coverage.share_seen
    assert share < 0.3
    assert not gui.viewer.layers[SHADE].data[22, 24]
    reopen(gui, photograph)
    gui.wait(lambda: seen.coverage and reviewer.list.items is not None)
    assert seen.coverage.share_seen == share

    views = 0
    while "seen all" not in gui.message:
        gui.key("N")
        views += "not yet seen" in gui.message
        assert views < 15
    assert "100%" in gui.panel.review_page.labelling.seen_words.text()
    assert not gui.viewer.layers[SHADE].data.any()
    assert gui.document.decisions.state(is_segmented=True) == "segmented"
    assert not gui.document.history


def test_a_vessel_that_is_too_wide_is_ringed_on_the_outside_only(window):
    window.viewer.add_image(draw_photograph(), name="eye")
    window.open_panel()
    window.key("R")
    wide = grey_dilation(draw_labels([ARTERY_TRUNK], [VEIN_TRUNK]), 5)
    window.document.layers.labels.data = wide
    reviewer = window.app.reviewer
    window.wait(lambda: reviewer.list.items)
    reviewer.go_to(next(item for item in reviewer.list.items if item.doubt.kind == "too wide"))
    is_ring = window.viewer.layers["preview"].data == RING
    assert is_ring.any()
    assert not wide[is_ring].any()
