from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from qtpy.QtCore import Qt
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QScrollArea, QSlider

import napari_retina as retina
from napari_retina import ARTERY, CROSSING, UNKNOWN, VEIN
from napari_retina.editing.tools import TOOLS
from napari_retina.gui.actions import ACTIONS
from napari_retina.gui.workspace.actions import RELEASE_MILLISECONDS, key_table
from tests.gui.driver import CONTROL, SHIFT
from tests.phantoms import (
    ARTERY_TRUNK,
    CROSSING_POINT,
    UPPER_BRANCH,
    VEIN_TRUNK,
    draw_labels,
    draw_photograph,
)


@pytest.fixture
def drawn(window):
    """Drawn vessels, of which two are not labelled."""
    window.viewer.add_image(draw_photograph(), name="eye")
    window.open_panel()
    window.key("R")
    window.document.layers.labels.data = draw_labels([ARTERY_TRUNK, UPPER_BRANCH], [VEIN_TRUNK])
    window.wait(lambda: window.app.reviewer.list.items is not None and window.document.labels.any())
    return window


def previewed(gui):
    return np.isin(gui.viewer.layers["preview"].data, (1, 2, 3, 4, 5))


def test_each_click_stays_within_its_preview_and_is_one_undo_step(drawn):
    history = [drawn.labels.copy()]
    drawn.press("As joined")
    for keys, points in [
        ("T", [(397, 252), (131, 423)]),
        ("J", [(231, 483)]),
        ("RVQ", [(200, 320)]),
        ("S", [(400, 400)]),
        ("D", [(155, 320)]),
        ("BU", [(200, 230)]),
        ("K", [(400, 480)]),
        (["R", "Minus", "Minus"], [(400, 520)]),
    ]:
        for key in keys:
            drawn.key(key)
        for point in points:
            drawn.hover(point)
            promised = previewed(drawn)
            drawn.drag(point)
        assert promised.any()
        assert np.array_equal(drawn.labels != history[-1], promised)
        history.append(drawn.labels.copy())

    drawn.key("P")
    drawn.drag((500, 300), (500, 340))
    for expected in reversed(history):
        drawn.key("Z", CONTROL)
        assert np.array_equal(drawn.labels, expected)
    drawn.key("Z", CONTROL | SHIFT)
    assert np.array_equal(drawn.labels, history[1])


def test_a_trace_with_a_point_on_the_way_and_a_cancelled_one(drawn):
    before = drawn.labels.copy()
    drawn.press("Trace")
    drawn.key("J", SHIFT)
    drawn.drag((500, 300))
    drawn.key("Escape")
    drawn.drag((397, 252))
    drawn.drag((300, 315), modifier=SHIFT)
    assert np.array_equal(drawn.labels, before)
    drawn.drag((131, 423))
    assert (drawn.labels[300, 315], drawn.labels[CROSSING_POINT]) == (VEIN, CROSSING)
    assert not drawn.labels[450:].any()


def test_the_brush_crosses_a_vessel_but_corrects_along_it(drawn):
    before = drawn.labels.copy()
    drawn.key("P")
    drawn.key("V")
    drawn.drag((240, 354), (200, 380), (160, 406))
    assert (drawn.labels[CROSSING_POINT], drawn.labels[220, 367]) == (CROSSING, VEIN)
    drawn.key("Z", CONTROL)
    assert np.array_equal(drawn.labels, before)

    drawn.drag((200, 470), (200, 480))
    drawn.key("A")
    drawn.drag((200, 450), (200, 500))
    assert np.array_equal(drawn.labels, before)


def test_a_tool_sees_a_stroke_at_once(drawn):
    drawn.key("P")
    drawn.drag((500, 250), (500, 400))
    drawn.key("S")
    drawn.drag((500, 300))
    assert drawn.labels[500, 390] == VEIN


def test_a_drag_pans_except_with_the_type_brush(drawn):
    before, centre = drawn.labels.copy(), drawn.viewer.scene.camera.center
    drawn.key("B")
    drawn.drag((400, 300), (400, 330), (400, 360))
    assert (drawn.labels[400, 330], drawn.viewer.scene.camera.center) == (ARTERY, centre)
    drawn.key("Z", CONTROL)
    drawn.key("D")
    drawn.drag((400, 300), (400, 330), (400, 360))
    assert np.array_equal(drawn.labels, before)
    assert drawn.viewer.scene.camera.center != centre


def test_hidden_renamed_and_deleted_layers(drawn):
    layer, before = drawn.document.layers.labels, drawn.labels.copy()
    drawn.key("S")
    drawn.hover((400, 400))
    drawn.viewer.layers.remove("preview")
    layer.name = "mine"
    for put_away in (
        lambda: setattr(layer, "visible", False),
        lambda: drawn.viewer.layers.remove(layer),
    ):
        put_away()
        drawn.hover((400, 400))
        drawn.drag((400, 400))
        assert layer.visible
        assert layer in drawn.viewer.layers
        assert np.array_equal(drawn.labels, before)
    drawn.hover((400, 402))
    assert previewed(drawn).any()
    drawn.drag((400, 400))
    assert drawn.labels[400, 400] == ARTERY


def test_the_keys_borrow_the_width_tool_for_one_undo_step(drawn):
    before, hand = drawn.labels.copy(), drawn.app.hand
    drawn.key("S")
    drawn.hover((400, 400))
    for key in ("Equal", "Equal", "Equal", "Minus"):
        drawn.key(key)
    promised = previewed(drawn)
    assert np.array_equal(drawn.labels, before)
    drawn.key("Return")
    assert np.array_equal(drawn.labels != before, promised)
    assert np.count_nonzero(drawn.labels[350:, 400]) == np.count_nonzero(before[350:, 400]) + 2
    assert (hand.tool, hand.amount) == ("swap", 0)
    drawn.key("Return")  # Nothing is on show now.
    drawn.key("Z", CONTROL)
    assert np.array_equal(drawn.labels, before)

    drawn.key("Minus")
    drawn.key("Escape")
    assert (hand.tool, hand.amount, previewed(drawn).any()) == ("swap", 0, False)


def test_a_trace_is_given_the_amount_and_as_joined(drawn, monkeypatch):
    gestures = []
    spy = replace(TOOLS["trace"], edit=lambda _, gesture: gestures.append(gesture) or retina.Edit())
    monkeypatch.setitem(TOOLS, "trace", spy)
    drawn.key("T")
    drawn.press("As joined")
    drawn.drag((397, 252))
    drawn.hover((300, 315))
    drawn.key("Minus")
    assert (gestures[-1].as_joined, gestures[-1].amount) == (True, -1)
    drawn.key("V")
    drawn.drag((300, 315))
    assert (gestures[-1].as_joined, gestures[-1].label, gestures[-1].amount) == (False, VEIN, -1)
    assert (drawn.app.hand.tool, drawn.app.hand.amount) == ("trace", 0)


def test_a_region_waits_for_enter_while_its_threshold_moves(gui):
    corners = [(100, 100), (100, 500), (500, 500), (500, 100)]
    gui.key("M")
    gui.drag((300, 300))
    assert "Click Segment first" in gui.message
    gui.segment()
    before = gui.labels.copy()
    gui.drag(*corners)
    gui.key("Equal")
    few = previewed(gui).sum()
    gui.panel.findChild(QSlider).setValue(4)
    gui.hover((600, 350))
    promised = previewed(gui)
    assert promised.sum() > few > 0
    assert np.array_equal(gui.labels, before)
    gui.press("Apply")
    assert np.array_equal(gui.labels != before, promised)
    gui.key("Z", CONTROL)
    assert np.array_equal(gui.labels, before)

    gui.wait(lambda: gui.document.landmarks)
    gui.key("U", SHIFT)
    gui.drag(gui.document.landmarks.disc.centre)
    assert set(gui.labels[gui.labels != before]) == {UNKNOWN}

    page = gui.panel.tabs.currentWidget()
    assert isinstance(page, QScrollArea)
    assert page.widget().size() == page.viewport().size()


def test_a_command_is_shown_first_and_never_applied_to_other_labels(drawn):
    clean = drawn.labels.copy()
    drawn.document.apply(retina.Edit(np.array([500]), np.array([300]), np.uint8([VEIN])))
    for keys, is_removed in [(["Escape", "Return"], False), (["Return"], True)]:
        drawn.key("D", SHIFT)
        drawn.wait(lambda: drawn.app.click_tools.is_waiting)
        assert np.argwhere(previewed(drawn)).tolist() == [[500, 300]]
        for key in keys:
            drawn.key(key)
        assert np.array_equal(drawn.labels, clean) == is_removed
        assert drawn.app.hand.tool == "relabel"

    drawn.key("Z", CONTROL)
    drawn.press("Remove specks")
    drawn.wait(lambda: drawn.app.click_tools.is_waiting)
    drawn.document.undo()
    assert not drawn.app.click_tools.is_waiting
    assert drawn.app.hand.tool == "relabel"


def test_undo_takes_back_what_is_under_way_before_any_decision(drawn):
    drawn.document.apply(retina.Edit(np.array([500]), np.array([300]), np.uint8([VEIN])))
    before, tools = drawn.labels.copy(), drawn.app.click_tools
    drawn.press("Remove specks")
    drawn.wait(lambda: tools.is_waiting)
    drawn.key("Z", CONTROL)
    assert not tools.is_waiting
    drawn.key("T")
    drawn.drag((500, 400))
    drawn.key("Z", CONTROL)
    drawn.drag((397, 252))
    drawn.drag((520, 450), modifier=SHIFT)
    drawn.key("Z", CONTROL)
    assert np.array_equal(drawn.labels, before)

    drawn.drag((300, 315))
    assert drawn.labels[300, 315]
    assert np.array_equal(drawn.labels[450:], before[450:])


def test_a_held_key_that_repeats_as_real_presses_stays_held(drawn):
    layer = drawn.document.layers.labels
    drawn.key("P")
    for key, state in [("H", lambda: layer.opacity), ("Space", lambda: layer.mode)]:
        at_rest, code = state(), getattr(Qt.Key, f"Key_{key}")
        for _ in range(3):
            QTest.keyPress(drawn.canvas, code)
            QTest.qWait(2 * RELEASE_MILLISECONDS)
            assert state() != at_rest
            QTest.keyRelease(drawn.canvas, code)
            assert state() != at_rest
        drawn.wait(lambda state=state, at_rest=at_rest: state() == at_rest)


def test_the_line_of_a_region_is_no_thinner_than_a_pixel_of_the_screen(gui):
    gui.segment()
    gui.viewer.scene.camera.zoom = 0.4
    gui.key("M")
    gui.drag((450, 250), (450, 450), (550, 450), (550, 250))
    across_one_side = gui.viewer.layers["preview"].data[500, 430:470]
    assert np.count_nonzero(across_one_side) * 0.4 >= 1


def test_outlines_show_previews_and_hold_across_photographs(drawn):
    drawn.key("S")
    drawn.hover((400, 400))
    drawn.key("L")
    assert drawn.document.layers.labels.contour == 1
    assert np.flatnonzero(previewed(drawn)[:, 400]).tolist() == [395, 405]
    drawn.viewer.add_image(draw_photograph()[::-1], name="other")
    assert drawn.document.layers.labels.contour == 1
    drawn.key("L")
    assert drawn.document.layers.labels.contour == 0


def test_a_change_beyond_the_view_is_pointed_out(drawn):
    def signs():
        return [sign.text() for sign in drawn.app.preview.beyond_view.signs if sign.isVisible()]

    drawn.key("S")
    drawn.hover((400, 500))
    assert signs() == []
    drawn.app.workspace.canvas.look_at(drawn.document, np.array([(400, 500)]), 150)
    assert signs() == ["◀ Reaches beyond the view"]
    drawn.drag((400, 500))
    assert signs() == ["◀ Changed beyond the view"]
    assert "beyond the view" in drawn.message
    drawn.viewer.reset_view()
    drawn.drag((400, 500))
    assert (signs(), "beyond" in drawn.message) == ([], False)


def test_keys_are_unique_and_documented():
    keys = [action.key for action in ACTIONS.values() if action.key]
    assert len(keys) == len(set(keys))
    assert key_table(ACTIONS) in (Path(__file__).parents[2] / "docs/tools.md").read_text(
        encoding="utf-8"
    )
