"""The mouse for the tools of editing/tools.py: a preview on hover, and one undo step a click."""

from functools import partial

import numpy as np
from qtpy.QtCore import QObject, Signal

from napari_retina.editing.edit import Edit, Point
from napari_retina.editing.regions import is_click
from napari_retina.editing.scene import Scene
from napari_retina.editing.tool import Gesture, Tool
from napari_retina.editing.tools import DRAWING, TOOLS
from napari_retina.errors import RetinaError
from napari_retina.gui.workspace.hand import WIDTH
from napari_retina.gui.workspace.live_scene import LiveScene
from napari_retina.gui.workspace.mouse import Mouse, MouseHandler
from napari_retina.gui.workspace.napari_internals import drop_polygon, finish_polygon
from napari_retina.gui.workspace.preview import Preview
from napari_retina.progress import Progress

APPLY_OR_CANCEL = "Enter applies it; Esc cancels."


class ClickTools(QObject, MouseHandler):
    changed = Signal()  # A change has begun to wait for Enter, or has ceased to.

    def __init__(self, mouse: Mouse, live: LiveScene, preview: Preview) -> None:
        super().__init__()
        self.workspace, self.hand, self.mouse = mouse.workspace, mouse.hand, mouse
        self.live, self.preview = live, preview
        self.task = self.workspace.new_task()  # This runs a tool for the whole photograph.
        self._name = self.hand.tool
        self._earlier_clicks: list[Point] = []  # These are of a gesture that takes several.
        self._region: list[Point] = []  # This has been drawn, and waits for Enter.
        self._proposal: Edit | None = None  # So does this, which is for the whole photograph.
        self._shown: Edit | None = None
        self._refusal = ""
        for name, tool in TOOLS.items():
            if tool.mouse != "none":
                mouse.serve(name, self)
        self.workspace.switched.connect(self._forget_gesture)
        self.workspace.labels_changed.connect(self._on_labels_changed)
        self.hand.changed.connect(self._on_hand_changed)
        self.task.failed.connect(self.hand.give_back)
        preview.changed.connect(self.changed)

    @property
    def tool(self) -> Tool:
        return TOOLS[self.hand.tool]

    @property
    def is_waiting(self) -> bool:
        """Whether the change on show waits for Enter."""
        return bool(self._region or self._proposal) and self._is_ours_on_show()

    @property
    def is_under_way(self) -> bool:
        """Whether the user has begun a change that is not yet made."""
        return bool(self._earlier_clicks) or self.is_waiting or self.task.busy

    def step_back(self) -> None:
        """Take back the last point of a trace, or else drop what is under way."""
        if len(self._earlier_clicks) < 2:
            self.cancel()
            return
        self._earlier_clicks.pop()
        hovered = self.mouse.hovered
        self._show([self._earlier_clicks[-1] if hovered is None else hovered])
        self.workspace.say(f"Took back the last point. {self.tool.next_click}")

    def cancel(self) -> None:
        """Drop whatever is under way."""
        was_under_way = self.is_under_way
        self._end_gesture()
        drop_polygon(self.workspace.require_document().layers.labels)
        if was_under_way:
            self.workspace.say("Cancelled. Nothing was changed.")

    def confirm(self) -> None:
        """Make the change that is on show, if it is one of these tools'."""
        document = self.workspace.require_document()
        if self._shown is None or not self._is_ours_on_show():
            finish_polygon(document.layers.labels)
        elif self._bring_labels_back():
            self._make(self._shown)

    def change_amount(self, steps: int) -> None:
        """With no new vessel under way, the keys are for the labelled one under the mouse."""
        is_drawing = self._earlier_clicks or self.hand.amount or self._shown
        if self.hand.tool in DRAWING and not is_drawing:
            self.hand.borrow(WIDTH)
        self.hand.choose_amount(self.hand.amount + steps)

    def hover(self, point: Point) -> None:
        is_free = not (self.preview.is_held or self._region)
        if self.live.scene is not None and is_free and self._labels_show():
            self._show([point])

    def press(self, point: Point) -> bool:
        return self.tool.mouse in ("drag", "region")

    def drag(self, points: list[Point]) -> None:
        self._show(points, is_outline_enough=self.tool.mouse == "region")

    def release(self, points: list[Point]) -> None:
        if not self._bring_labels_back():
            return
        if self.tool.mouse == "region" and not self._takes_at_once(points):
            self._region = points
            self._show(points)
            self.workspace.say(f"Press + or −, or move the slider. {APPLY_OR_CANCEL}")
        else:
            self._apply(points)

    def click(self, point: Point, with_shift: bool) -> None:
        if not self._bring_labels_back():
            return
        if self.tool.mouse == "clicks" and (with_shift or not self._earlier_clicks):
            self._earlier_clicks.append(point)
            self._show([point])
            self.workspace.say(self.tool.next_click)
        else:
            self._apply([point])

    def _takes_at_once(self, points: list[Point]) -> bool:
        """A plain click takes what hovering has shown. Any other region waits to be adjusted."""
        scene = self.live.now()
        has_change = bool(self._edit(scene, points[:1]))
        return has_change and not self._region and is_click(np.array(points), scene.graph.diameter)

    def _forget_gesture(self) -> None:
        self._earlier_clicks, self._region, self._proposal, self._shown = [], [], None, None
        self.task.cancel()

    def _end_gesture(self) -> None:
        self._forget_gesture()
        # No new preview is made on the way, so the result is in plain sight until the mouse moves.
        hovered, self.mouse.hovered = self.mouse.hovered, None
        self.hand.end_gesture()
        self.mouse.hovered = hovered
        self.preview.release()

    def _on_labels_changed(self) -> None:
        """What waits for Enter was worked out for the labels as they were."""
        if self._region or self._proposal or self.task.busy:
            self._end_gesture()

    def _on_hand_changed(self) -> None:
        is_new_tool = self.hand.tool != self._name
        self._name = self.hand.tool
        if is_new_tool:
            self._forget_gesture()
        self.preview.release()
        if self.hand.tool not in TOOLS or self.workspace.current is None:
            return
        if is_new_tool:
            self._refusal = ""
            self.workspace.say(self.tool.help)
        if self.tool.mouse == "none":
            self._run_or_show_again()
        elif self._region:
            self._show(self._region)
        elif self.live.scene is not None:
            # The preview's layer is slow to make, so that is not left to the first hover.
            self.preview.show(self.live.scene.graph.skeleton, Edit())
            if self.mouse.hovered is not None:
                self.hover(self.mouse.hovered)

    def _run_or_show_again(self) -> None:
        if self._proposal:
            self._propose(self._proposal)
        elif not self.task.busy:
            try:
                work = partial(self.tool.edit, self.live.now(), self._gesture([]))
            except RetinaError as error:  # The photograph has no field of view.
                self.hand.give_back()
                self.workspace.show_error(str(error))
                return

            def run(_: Progress) -> Edit:
                with self.live.in_awaited_work:
                    return work()

            self.workspace.say("Working on the whole photograph… Esc cancels.")
            self.task.start(run, self._propose)

    def _propose(self, edit: Edit) -> None:
        if not edit:
            self._make(edit)
            return
        self._proposal = self._shown = edit
        self.preview.is_held = False
        self.preview.show(self.live.now().graph.skeleton, edit)
        self.workspace.say(f"This would change {len(edit):,} pixels. {APPLY_OR_CANCEL}")

    def _gesture(self, points: list[Point]) -> Gesture:
        hand, document = self.hand, self.workspace.current
        assert document is not None
        radius = document.layers.labels.brush_size / 2
        points = [*self._earlier_clicks, *points]
        return Gesture(points, hand.label, hand.scope, radius, hand.as_joined, hand.amount)

    def _edit(self, scene: Scene, points: list[Point]) -> Edit:
        gesture = self._gesture(points)
        if self.tool.mouse == "clicks" and len(gesture.points) < 2:
            return Edit()
        return self.tool.edit(scene, gesture)

    def _show(self, points: list[Point], is_outline_enough: bool = False) -> None:
        self.preview.is_held, refusal = False, ""
        with self.live.in_gesture:
            try:
                scene = self.live.now()
                self._shown = Edit() if is_outline_enough else self._edit(scene, points)
                clicked = np.reshape(self._earlier_clicks, (-1, 2))
                line = self.tool.marks(scene, self._gesture(points))
                self.preview.show(scene.graph.skeleton, self._shown, [clicked], line)
            except RetinaError as error:
                self._shown, refusal = None, str(error)
                self.preview.clear()
        if refusal != self._refusal:
            self._refusal = refusal
            self.workspace.say(refusal or self.tool.help)

    def _apply(self, points: list[Point]) -> None:
        with self.live.in_gesture:
            self._make(self._edit(self.live.now(), points))

    def _make(self, edit: Edit) -> None:
        nothing_to_do = self.tool.nothing_to_do
        self._end_gesture()
        self.workspace.require_document().apply(edit)
        if edit:
            self.preview.report(edit)
        else:
            self.workspace.say(nothing_to_do)

    def _is_ours_on_show(self) -> bool:
        return self._shown is not None and self.preview.edit is self._shown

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
