"""Signs at the edges of the view, where a change goes on beyond it."""

import numpy as np
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QLabel

from napari_retina.editing.edit import Edit
from napari_retina.gui.workspace.napari_internals import canvas_widget
from napari_retina.gui.workspace.workspace import Workspace

# Each edge of the view has its arrow, its axis and the direction in which it lies.
EDGES = (("▲", 0, -1), ("▼", 0, 1), ("◀", 1, -1), ("▶", 1, 1))
STYLE = "background: #ffd21f; color: black; font-weight: bold; padding: 3px 6px"
MOST_PIXELS = 4000  # of an edit are looked at, which is plenty for a share


class BeyondView:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        view = canvas_widget(workspace.canvas.viewer)
        self.signs = [QLabel(view) for _ in EDGES]
        for sign in self.signs:
            sign.setStyleSheet(STYLE)
            sign.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            sign.hide()

    def share(self, edit: Edit) -> float:
        """Give the share of an edit's pixels that cannot be seen."""
        is_beyond = (np.abs(self._places(edit)) > 1).any(axis=1)
        return float(is_beyond.mean()) if len(is_beyond) else 0

    def point_out(self, edit: Edit, words: str) -> None:
        """Put a sign at each edge that an edit passes, about where it does so."""
        places = self._places(edit)
        distances = np.abs(places).max(axis=1)
        # What lies beyond a corner needs no sign of its own, if the way there has one.
        is_beside = np.abs(places).min(axis=1) <= 1
        if (is_beside & (distances > 1)).any():
            places = places[is_beside]
        for sign, (arrow, axis, direction) in zip(self.signs, EDGES, strict=True):
            beyond = places[direction * places[:, axis] > 1]
            if len(beyond):
                sign.setText(f"{arrow} {words}")
                sign.adjustSize()
                self._move(sign, beyond[np.abs(beyond).max(axis=1).argmin()], axis)
            sign.setVisible(len(beyond) > 0)

    def _places(self, edit: Edit) -> np.ndarray:
        document = self.workspace.current
        if document is None or not len(edit):
            return np.empty((0, 2))
        every = len(edit) // MOST_PIXELS + 1
        pixels = np.column_stack([edit.rows[::every], edit.cols[::every]])
        return self.workspace.canvas.on_screen(document, pixels)

    def _move(self, sign: QLabel, place: np.ndarray, axis: int) -> None:
        view = np.array(self.workspace.canvas.viewer.canvas.size)
        size = np.array([sign.height(), sign.width()])
        corner = (place + 1) / 2 * view
        corner[1 - axis] += sign.height()  # It stands beside the vessel, and does not hide it.
        top, left = np.clip(corner, 0, view - size).astype(int).tolist()
        sign.move(left, top)
