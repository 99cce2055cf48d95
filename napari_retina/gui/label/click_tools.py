"""The mouse for the tools of editing/tools.py: a preview on hover, and one undo step a click."""

from contextlib import suppress

import numpy as np

from napari_retina.editing.edit import Edit, Point
from napari_retina.editing.scene import Scene
from napari_retina.editing.tool import Gesture
from napari_retina.editing.tools import TOOLS
from napari_retina.errors import RetinaError
from napari_retina.gui.workspace.live_scene import LiveScene
from napari_retina.gui.workspace.mouse import Mouse, MouseHandler
from napari_retina.gui.workspace.napari_internals import drop_polygon
from napari_retina.gui.workspace.preview import Preview


class ClickTools(MouseHandler):
    def __init__(self, mouse: Mouse, live: LiveScene, preview: Preview) -> None:
        self.workspace, self.hand, self.mouse = mouse.workspace, mouse.hand, mouse
        self.live, self.preview = live, preview
        self._tool = self.hand.tool
        self._earlier_clicks: list[Point] = []  # These are of a gesture that takes several.
        for name in TOOLS:
            mouse.serve(name, self)
        self.workspace.switched.connect(self._forget_clicks)
        self.hand.changed.connect(self._on_hand_changed)

    def cancel(self) -> None:
        """Drop the trace or the polygon under way."""
        self._forget_clicks()
        self.preview.release()
        drop_polygon(self.workspace.require_document().layers.labels)

    def hover(self, point: Point) -> None:
        if self.live.scene is not None and not self.preview.is_held and self._labels_show():
            self._show([point])

    def press(self, point: Point) -> bool:
        return TOOLS[self.hand.tool].mouse == "drag"

    def drag(self, points: list[Point]) -> None:
        self._show(points)

    def release(self, points: list[Point]) -> None:
        if self._bring_labels_back():
            self._apply(points)

    def click(self, point: Point, with_shift: bool) -> None:
        if not self._bring_labels_back():
            return
        takes_several = TOOLS[self.hand.tool].mouse == "clicks"
        if takes_several and (with_shift or not self._earlier_clicks):
            self._earlier_clicks.append(point)
            self.preview.is_held = False
            self._show([point])
            self.workspace.say(TOOLS[self.hand.tool].next_click)
        else:
            self._apply([point])

    def _forget_clicks(self) -> None:
        self._earlier_clicks = []

    def _on_hand_changed(self) -> None:
        if self.hand.tool != self._tool:
            self._tool = self.hand.tool
            self._forget_clicks()
        self.preview.release()
        if self.live.scene is not None and self.hand.tool in TOOLS:
            # The preview's layer is slow to make, so that is not left to the first hover.
            self.preview.show(self.live.scene.graph.skeleton, Edit())
            if self.mouse.hovered is not None:
                self.hover(self.mouse.hovered)

    def _edit(self, scene: Scene, points: list[Point]) -> Edit:
        tool, document = TOOLS[self.hand.tool], self.workspace.current
        assert document is not None
        points = [*self._earlier_clicks, *points]
        if tool.mouse == "clicks" and len(points) < 2:
            return Edit()
        radius = document.layers.labels.brush_size / 2
        return tool.edit(scene, Gesture(points, self.hand.label, self.hand.scope, radius))

    def _show(self, points: list[Point]) -> None:
        with self.live.in_gesture, suppress(RetinaError):  # A click will report it.
            scene = self.live.now()
            clicked = np.reshape(self._earlier_clicks, (-1, 2))
            self.preview.show(scene.graph.skeleton, self._edit(scene, points), [clicked])

    def _apply(self, points: list[Point]) -> None:
        with self.live.in_gesture:
            edit = self._edit(self.live.now(), points)
            self._forget_clicks()
            self.preview.release()
            self.workspace.require_document().apply(edit)
        changed = f"Changed {len(edit):,} pixels."
        self.workspace.say(changed if len(edit) else TOOLS[self.hand.tool].nothing_to_do)

    def _labels_show(self) -> bool:
        document = self.workspace.current
        if document is None:
            return False
        layer = document.layers.labels
        return layer.visible and layer in self.workspace.canvas.layers

    def _bring_labels_back(self) -> bool:
        """Return whether they were on show. Nothing is changed unseen."""
        if self._labels_show():
            return True
        self.workspace.show_labels()
        self.workspace.say("The labels were hidden, so nothing was changed.")
        return False
