"""All that leans on how napari behaves inside, as opposed to what it promises.

tests/gui/test_napari_internals.py checks each, so a new napari that differs fails there first.
"""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import imageio.v3 as imageio
import numpy as np
from napari import Viewer
from napari.layers import Image, Labels, Layer
from qtpy.QtWidgets import QWidget
from vispy.gloo import gl

from napari_retina.errors import RetinaError
from napari_retina.io.images import load_photograph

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


def load_afresh(layer: Labels, labels: np.ndarray) -> None:
    """Show other labels, and clear napari's own history, which assigning `data` would keep."""
    mode = layer.mode
    layer.editable = False
    layer.data = labels.copy()
    layer.editable = True
    layer.mode = mode


def drop_polygon(layer: Labels) -> None:
    """Do what Escape does in napari: forget the corners of an unfinished polygon."""
    for key, handler in Labels.class_keymap.items():
        if str(key) == "Escape":
            handler(layer)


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
