"""What we rely on in napari beyond its promises. A failure here means that napari has changed."""

import numpy as np
from napari.layers import Labels
from napari.utils._proxies import PublicOnlyProxy

from napari_retina.gui.workspace import napari_internals as internals
from napari_retina.gui.workspace.layers import outlines
from tests.phantoms import draw_labels


def test_the_viewer_and_window_behind_a_widgets_proxy(window):
    assert internals.real_viewer(PublicOnlyProxy(window.viewer)) is window.viewer
    assert internals.main_window(window.viewer).isAncestorOf(window.canvas)


def test_drawing_goes_on_after_the_last_layer_is_removed(gui, photograph):
    for _ in range(3):  # Without `survive_removed_layers`, this ends the process.
        gui.key("A")
        gui.hover((300, 300))
        gui.viewer.layers.clear()
        gui.canvas.repaint()
        gui.viewer.add_image(photograph)
        for zoom in (1, 2):
            gui.viewer.scene.camera.zoom = zoom
            gui.canvas.repaint()
    assert gui.viewer.screenshot(flash=False)[..., 0].mean() > 50


def test_loading_labels_clears_the_history_and_keeps_the_mode(window):
    layer = window.viewer.add_labels(np.zeros((9, 9), np.uint8))
    layer.mode = "paint"
    layer.data_setitem((np.array([1]), np.array([1])), 1)
    internals.load_afresh(layer, np.full((9, 9), 2, np.uint8))
    layer.undo()
    assert (layer.data.min(), layer.mode) == (2, "paint")


def test_a_dropped_polygon_is_not_painted(gui):
    gui.key("A")
    layer = gui.document.layers.labels
    layer.mode = "polygon"
    for is_dropped in (True, False):
        for corner in [(200, 200), (200, 400), (400, 400)]:
            gui.drag(corner)
        if is_dropped:
            internals.drop_polygon(layer)
        gui.key("Return")
        assert layer.data.any() != is_dropped


def test_our_outlines_are_naparis_own_and_take_their_place():
    labels = draw_labels()
    naparis, ours = Labels(labels.copy()), Labels(labels.copy())
    calls = []
    internals.outline_with(ours, lambda *given: calls.append(given) or outlines(*given))
    for thickness in (1, 2):
        for layer in (naparis, ours):
            layer.contour = thickness
            layer.data_setitem((np.arange(190, 210), np.full(20, 300 + thickness)), 2)
        assert np.array_equal(ours._slice.image.view, naparis._slice.image.view)
    assert len(calls) == 4


def test_the_plus_key_is_heard(gui):
    gui.main.activateWindow()
    gui.wait(gui.main.isActiveWindow)
    gui.key("Plus")
    assert gui.app.hand.amount == 1


def test_we_hear_of_a_release_before_the_stroke_is_closed(gui):
    gui.key("A")
    layer, order = gui.document.layers.labels, []

    def follow(_, event):
        yield
        while event.type == "mouse_move":
            yield
        order.append("release")

    internals.follow_drags_first(layer, follow)
    layer.events.paint.connect(lambda: order.append("paint"))
    gui.drag((300, 300))
    assert order == ["release", "paint"]
