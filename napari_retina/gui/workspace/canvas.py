"""The viewer's side of a workspace: where layers go in the list, and where the camera looks."""

import weakref
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Literal

import numpy as np
from napari.components import ViewerModel
from napari.layers import Image, Layer
from qtpy.QtCore import QObject, QTimer, Signal

from napari_retina.gui.workspace.document import Document
from napari_retina.gui.workspace.layers import PREVIEW

PLUGIN = "napari-retina"
# The panels' names must match those in napari.yaml.
MAIN_PANEL = "Label vessels"
TRAIN_PANEL = "Train"
FILLED_SHARE = 0.95  # The whole photograph fills this share of the canvas, as in napari.
PAUSE_MILLISECONDS = 10  # Between two queued steps the window can draw and take input.

Level = Literal["photograph", "below labels", "above labels"]


class Canvas(QObject):
    layer_added = Signal(object)  # One of a document's layers has entered the viewer.

    def __init__(self, viewer: ViewerModel) -> None:
        super().__init__()
        self.viewer = weakref.proxy(viewer)  # A closed viewer must be free to go.
        self.layers = viewer.layers
        self._shown: Document | None = None
        self._extent = np.empty(0)  # This is where the last photograph on show lay.
        self._steps: deque[Callable[[], None]] = deque()
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._run_next_step)

    def show_only(self, document: Document | None, among: Sequence[Document]) -> None:
        """Show one document's layers, and hide those of the others."""
        self._shown = document
        for other in among:
            should_show = other is document
            for layer in other.layers.all():
                if layer.visible != should_show:
                    layer.visible = should_show
        if document is not None:
            self._show(document.layers.image)
            # The view of another photograph serves only if that lay in the same place.
            extent = document.layers.image.extent.world
            if not np.array_equal(extent, self._extent):
                self._extent = extent
                self.look_at_all()
            if document.has_labels:
                self.show_labels(document)
            elif self.layers.selection.active not in document.layers:
                self.layers.selection.active = document.layers.image

    def show_labels(self, document: Document) -> None:
        """Bring the labels back if hidden or deleted, and select them so that their keys work."""
        self._show(document.layers.labels)
        self.layers.selection.active = document.layers.labels

    def show_derived(self, document: Document, layer: Layer, level: Level) -> None:
        """Add a layer to a document, or update the one made under the same name."""
        layers = self.layers
        derived = document.layers.derived
        existing = derived.get(layer.name)
        if existing is not None:
            existing.data = layer.data
            existing.affine = layer.affine
            if isinstance(existing, Image) and isinstance(layer, Image):
                existing.contrast_limits = layer.contrast_limits
            self._show(existing)
            return
        preview = derived.get(PREVIEW)
        derived[layer.name] = layer
        active = layers.selection.active
        index = len(layers)
        if level == "photograph":
            index = layers.index(document.layers.image) + 1
        elif level == "below labels" and document.layers.labels in layers:
            index = layers.index(document.layers.labels)
        elif preview in layers:
            index = layers.index(preview)  # The preview stays on top.
        self._show(layer, index)
        layers.selection.active = active  # napari selects a new layer, which takes the brush away.

    def show_soon(
        self,
        document: Document,
        layers: Sequence[Callable[[], Layer]],
        level: Level,
        is_wanted: Callable[[], bool] = lambda: True,
    ) -> None:
        """Make and add the layers one at a time, unless they are no longer wanted by then."""

        def show(make: Callable[[], Layer]) -> None:
            if document is self._shown and is_wanted():
                self.show_derived(document, make(), level)

        self._queue(partial(show, make) for make in layers)

    def remove_derived(self, document: Document | None, name: str) -> None:
        if document is not None and name in document.layers.derived:
            self.remove([document.layers.derived[name]])

    def remove(self, layers: Sequence[Layer]) -> None:
        for layer in reversed(layers):
            if layer in self.layers:
                self.layers.remove(layer)

    def remove_soon(self, layers: Sequence[Layer]) -> None:
        """Hide the layers now, and remove them one at a time."""
        for layer in layers:
            layer.visible = False
        self._queue(partial(self.remove, [layer]) for layer in layers)

    @property
    def busy(self) -> bool:
        return bool(self._steps)

    def _queue(self, steps: Iterable[Callable[[], None]]) -> None:
        """Run the steps later, with a pause between them.

        Adding or removing a layer takes a tenth of a second, so several would freeze the window.
        """
        self._steps.extend(steps)
        self._timer.start(PAUSE_MILLISECONDS)

    def _run_next_step(self) -> None:
        if self._steps:
            step = self._steps.popleft()
            step()
            self._timer.start(PAUSE_MILLISECONDS)

    def look_at_all(self) -> None:
        """Fill the view with the photograph. napari would count other, even hidden, layers too."""
        if self._shown is None or self._shown.layers.image not in self.layers:
            return
        # `reset_view(layers=...)` fails while a layer with more axes is in the viewer.
        extent = self._shown.layers.image.extent
        corners = extent.world[:, -2:]
        size = corners[1] - corners[0] + extent.step[-2:]
        rows_axis, cols_axis = self.viewer.dims.displayed[-2:]
        order = [1, 0] if rows_axis > cols_axis else [0, 1]
        camera = self.viewer.scene.camera
        camera.center = corners.mean(axis=0)[order]
        camera.zoom = FILLED_SHARE * np.min(np.divide(self.viewer.canvas.size, size[order]))

    def magnification(self, document: Document) -> float:
        """Give the width on screen of one of the photograph's pixels."""
        to_world = document.layers.placement()["affine"]
        return float(self.viewer.scene.camera.zoom * np.hypot(*to_world[:2, 1]))

    def look_at(self, document: Document, line: np.ndarray, margin: float) -> None:
        """Fill the view with a line of (n, 2) pixels, and about `margin` pixels more."""
        to_world = document.layers.image.data_to_world
        top_left = line.min(axis=0)
        bottom_right = line.max(axis=0)
        middle = (top_left + bottom_right) / 2
        centre = np.array(to_world(middle))
        one_pixel_across = to_world(middle + np.array([0, 1])) - centre
        pixel_width = np.hypot(*one_pixel_across)
        extent = (np.max(bottom_right - top_left) + margin) * pixel_width
        zoom = min(self.viewer.canvas.size) / extent
        camera = self.viewer.scene.camera
        camera.center = centre
        camera.zoom = zoom

    def on_screen(self, document: Document, points: np.ndarray) -> np.ndarray:
        """Give (n, 2) pixels as (down, across) in the view, whose edges are at -1 and 1."""
        affine = document.layers.placement()["affine"]
        world = points @ affine[:2, :2].T + affine[:2, 2]
        rows_axis, cols_axis = self.viewer.dims.displayed[-2:]
        if rows_axis > cols_axis:  # The user has transposed the view.
            world = world[:, ::-1]
        camera = self.viewer.scene.camera
        vertical, horizontal = camera.orientation2d
        signs = np.where([vertical == "down", horizontal == "right"], 1, -1)
        half_view = np.divide(self.viewer.canvas.size, 2 * camera.zoom)
        return signs * (world - camera.center[-2:]) / half_view

    def open_panel(self, name: str) -> None:
        dock, _ = self.viewer.window.add_plugin_dock_widget(PLUGIN, name)
        dock.show()
        dock.raise_()

    def _show(self, layer: Layer, index: int | None = None) -> None:
        if layer not in self.layers:
            position = len(self.layers) if index is None else index
            self.layers.insert(position, layer)
        if not layer.visible:
            layer.visible = True
        self.layer_added.emit(layer)
