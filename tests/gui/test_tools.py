from pathlib import Path

import numpy as np
import pytest

from napari_retina import ARTERY, CROSSING, VEIN
from napari_retina.gui.actions import ACTIONS
from napari_retina.gui.workspace.actions import key_table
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
    for keys, points in [
        ("T", [(397, 252), (131, 423)]),
        ("J", [(231, 483)]),
        ("RVQ", [(200, 320)]),
        ("S", [(400, 400)]),
        ("D", [(155, 320)]),
        ("BU", [(200, 230)]),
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


def test_keys_are_unique_and_documented():
    keys = [action.key for action in ACTIONS.values() if action.key]
    assert len(keys) == len(set(keys))
    assert key_table(ACTIONS) in (Path(__file__).parents[2] / "docs/tools.md").read_text(
        encoding="utf-8"
    )
