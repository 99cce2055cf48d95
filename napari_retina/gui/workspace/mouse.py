"""The one place that hears the mouse. It passes points on to whoever serves the tool in hand."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from napari.layers import Layer
from qtpy.QtCore import QObject

from napari_retina.editing.edit import Point
from napari_retina.errors import RetinaError
from napari_retina.gui.workspace.document import Document
from napari_retina.gui.workspace.hand import Hand
from napari_retina.gui.workspace.napari_internals import follow_drags_first
from napari_retina.gui.workspace.workspace import Workspace

DRAG_PIXELS = 4  # A press that moves further than this on screen is no click.
LEFT_BUTTON = 1


class MouseHandler:
    """What a tool does with the mouse. Points are (row, column) in the current photograph."""

    def hover(self, point: Point) -> None:
        """The mouse moved with no button down."""

    def press(self, point: Point) -> bool:
        """Say whether to take the drag that may follow. One that is not taken pans the view."""
        return False

    def drag(self, points: list[Point]) -> None:
        """A drag that was taken has passed these points so far."""

    def release(self, points: list[Point]) -> None:
        """A drag that was taken has ended."""

    def click(self, point: Point, with_shift: bool) -> None:
        """A press that was not taken has ended where it began."""


class Mouse(QObject):
    def __init__(self, workspace: Workspace, hand: Hand) -> None:
        super().__init__()
        self.workspace, self.hand = workspace, hand
        self.hovered: Point | None = None
        self._handlers: dict[str, MouseHandler] = {}
        workspace.canvas.layer_added.connect(self._listen_to)
        workspace.switched.connect(self._forget_place)

    def serve(self, tool: str, handler: MouseHandler) -> None:
        self._handlers[tool] = handler

    def _forget_place(self) -> None:
        self.hovered = None

    def _listen_to(self, layer: Layer) -> None:
        follow_drags_first(layer, self._on_press)
        if self._on_move not in layer.mouse_move_callbacks:
            layer.mouse_move_callbacks.append(self._on_move)

    def _document_under(self, layer: Layer, event: Any) -> Document | None:
        document = self.workspace.current
        is_flat = len(event.dims_displayed) == 2
        return document if document and layer in document.layers and is_flat else None

    def _on_move(self, layer: Layer, event: Any) -> None:
        document = self._document_under(layer, event)
        if document and not event.is_dragging:
            document.note_activity()
            self.hovered = _point(document, event)
            if self.hand.tool in self._handlers:
                self._handlers[self.hand.tool].hover(self.hovered)

    def _on_press(self, layer: Layer, event: Any) -> Iterator[None]:
        document, tool = self._document_under(layer, event), self.hand.tool
        if document is None:
            return
        with suppress(RetinaError):  # The workspace's own syncing reports it.
            document.sync()  # This keeps the last stroke and the next apart in the history.
        if event.button != LEFT_BUTTON or self.hand.is_panning or tool not in self._handlers:
            return
        handler, points, start = (
            self._handlers[tool],
            [_point(document, event)],
            np.array(event.pos),
        )
        is_taken = event.handled = handler.press(points[0])
        is_click = True
        yield
        while event.type == "mouse_move" and document is self.workspace.current:
            if is_taken:
                points.append(_point(document, event))
                handler.drag(points)
            elif np.hypot(*(event.pos - start)) > DRAG_PIXELS:
                is_click = False
            yield
        if document is self.workspace.current and tool == self.hand.tool:
            with self.workspace.reporting():
                if is_taken:
                    handler.release(points)
                elif is_click:
                    handler.click(points[0], "Shift" in event.modifiers)


def _point(document: Document, event: Any) -> Point:
    row, col = document.layers.image.world_to_data(event.position)
    return float(row), float(col)
