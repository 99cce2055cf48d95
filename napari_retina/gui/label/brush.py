"""Following a stroke of napari's brush, to mark where it crosses a vessel of the other type."""

from contextlib import suppress

import numpy as np

from napari_retina.editing.edit import Edit, Point
from napari_retina.editing.gestures.brush_crossings import crossings_of_stroke
from napari_retina.errors import RetinaError
from napari_retina.gui.workspace.live_scene import LiveScene
from napari_retina.gui.workspace.mouse import Mouse, MouseHandler

MARGIN = 1.5  # The stroke is taken as this many pixels wider, to cover all that napari painted.


class Brush(MouseHandler):
    def __init__(self, mouse: Mouse, live: LiveScene) -> None:
        self.workspace, self.live = mouse.workspace, live
        self._before: np.ndarray | None = None
        mouse.serve("brush", self)

    def press(self, point: Point) -> bool:
        document = self.workspace.current
        assert document is not None
        self._before = document.labels
        return self.workspace.canvas.layers.selection.active is document.layers.labels

    def release(self, points: list[Point]) -> None:
        before, self._before = self._before, None
        if len(points) < 2:
            return
        document = self.workspace.require_document()
        layer = document.layers.labels
        label, radius = layer.selected_label, layer.brush_size / 2 + MARGIN
        # Without a field of view there is no scene, and it stays a plain stroke.
        with self.live.in_gesture, suppress(RetinaError):
            edit = crossings_of_stroke(self.live.now(before), points, radius, label)
            painted = layer.data[edit.rows, edit.cols] == label
            document.apply(Edit(edit.rows[painted], edit.cols[painted], edit.values[painted]))
