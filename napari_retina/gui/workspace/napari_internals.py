"""All that leans on how napari behaves inside, as opposed to what it promises.

tests/gui/test_napari_internals.py checks each, so a new napari that differs fails there first.
"""

import inspect
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import imageio.v3 as imageio
import numpy as np
from napari import Viewer
from napari.layers import Image, Labels, Layer
from qtpy.QtGui import QKeySequence, QShortcut
from qtpy.QtWidgets import QWidget
from vispy.gloo import gl

from napari_retina.errors import RetinaError
from napari_retina.io.images import load_photograph
from napari_retina.vessels.skeleton import Box, box_corner, grown

VERTEX_ARRAYS = 16  # Every OpenGL has at least this many, and napari uses no more.


def real_viewer(viewer: Viewer) -> Viewer:
    """Widgets are handed a proxy, whose layers are not the viewer's own objects."""
    return inspect.unwrap(viewer)


def main_window(viewer: Viewer) -> QWidget:
    return viewer.window.main_menu.window()


def canvas_widget(viewer: Viewer) -> Any:
    widgets = main_window(viewer).findChildren(QWidget)
    return next(widget for widget in widgets if widget.inherits("QOpenGLWidget"))


def survive_removed_layers(viewer: Viewer) -> None:
    """vispy leaves a removed layer's vertex arrays enabled, and the next drawing can then crash."""
    canvas = canvas_widget(viewer)

    def disable_vertex_arrays() -> None:
        with suppress(RuntimeError):  # The window has been closed.
            if canvas.isValid():
                canvas.makeCurrent()
                for index in range(VERTEX_ARRAYS):
                    gl.glDisableVertexAttribArray(index)

    viewer.layers.events.removed.connect(disable_vertex_arrays)


def bind_plus_key(viewer: Viewer, run: Callable[[], None]) -> None:
    """napari has no name for this key, so it cannot be bound as the others are."""
    QShortcut(QKeySequence("+"), main_window(viewer)).activated.connect(run)


def load_afresh(layer: Labels, labels: np.ndarray) -> None:
    """Show other labels, and clear napari's own history, which assigning `data` would keep."""
    mode = layer.mode
    layer.editable = False
    layer.data = labels.copy()
    layer.editable = True
    layer.mode = mode


def drop_polygon(layer: Labels) -> None:
    """Do what Escape does in napari: forget the corners of an unfinished polygon."""
    _press_naparis_key(layer, "Escape")


def finish_polygon(layer: Labels) -> None:
    """Do what Enter does in napari: paint the polygon under way."""
    _press_naparis_key(layer, "Enter")


def _press_naparis_key(layer: Labels, name: str) -> None:
    for key, handler in Labels.class_keymap.items():
        if str(key) == name:
            handler(layer)


def outline_with(layer: Labels, outlines: Callable[[np.ndarray, int], np.ndarray]) -> None:
    """Have a layer's outlines drawn by this function. napari's own takes ten times as long."""
    layer_reference = weakref.ref(layer)

    def calculate_contour(labels: np.ndarray, box: Box) -> np.ndarray | None:
        thickness = getattr(layer_reference(), "contour", 0)
        if not thickness or labels.ndim != 2:
            return None
        around = grown(box, thickness, labels.shape)
        top, left = box_corner(box) - box_corner(around)
        height, width = labels[box].shape
        return outlines(labels[around], thickness)[top : top + height, left : left + width]

    vars(layer)["_calculate_contour"] = calculate_contour


def follow_drags_first(layer: Layer, callback: Callable[[Layer, Any], object]) -> None:
    """Hear of a release before napari's brush does, and thus while its stroke is still open."""
    if callback not in layer.mouse_drag_callbacks:
        layer.mouse_drag_callbacks.insert(0, callback)


def read_as_we_would(layer: Image) -> None:
    """napari's reader ignores EXIF rotation and shows CMYK as RGBA, so labels would not fit."""
    if layer.source.path is None:
        return
    with suppress(RetinaError, OSError, ValueError):  # It is in another plugin's format.
        ours = load_photograph(layer.source.path)
        ours = ours if layer.rgb else ours[..., 0]
        if not np.array_equal(ours, layer.data):
            is_unaltered = np.array_equal(imageio.imread(layer.source.path), layer.data)
            if is_unaltered:
                layer.data = ours
                layer.contrast_limits = (0, 255)
