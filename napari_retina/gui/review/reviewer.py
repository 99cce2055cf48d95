"""Walking through the fixes to the labels, and then through the parts not yet seen."""

from collections.abc import Callable

from qtpy.QtCore import QObject, Signal

from napari_retina.editing.review.ranking import Dismissal, ReviewItem
from napari_retina.errors import RetinaError
from napari_retina.gui.review.review_list import ReviewList
from napari_retina.gui.review.seen import Seen
from napari_retina.gui.workspace.live_scene import LiveScene
from napari_retina.gui.workspace.preview import Preview
from napari_retina.vessels.classes import BACKGROUND

CONTEXT = 0.15  # This share of the field's diameter is shown around an item.


class Reviewer(QObject):
    moved = Signal()

    def __init__(self, live: LiveScene, preview: Preview) -> None:
        super().__init__()
        self.workspace, self.live, self.preview = live.workspace, live, preview
        self.list = ReviewList(live)
        self.seen = Seen(live)
        self.current: ReviewItem | None = None
        self._visited: set[Dismissal] = set()
        self._waiting: Callable[[list[ReviewItem]], None] | None = None
        self.list.listed.connect(self._on_listed)
        self.workspace.switched.connect(self._on_switched)
        self.workspace.labels_changed.connect(self._leave_item)

    @property
    def is_waiting(self) -> bool:
        return self._waiting is not None

    def next(self) -> None:
        """Go to the best fix not yet visited, and after the last to each part not yet seen."""

        def go(items: list[ReviewItem]) -> None:
            self.seen.note_view()
            unvisited = [item for item in items if item.dismissal not in self._visited]
            if unvisited:
                self._show(unvisited[0])
            elif self.seen.has_unseen:
                self._show_unseen()
            else:
                self._finish(skipped=len(items))

        self._with_fresh_list(go)

    def stop(self) -> None:
        self._waiting = None
        if self.current:
            self.preview.release()
            self.workspace.say("")
        self._leave_item()

    def go_to(self, wanted: ReviewItem) -> None:
        def go(items: list[ReviewItem]) -> None:
            # The list on screen may be of labels that have just changed.
            same = [item for item in items if item.dismissal == wanted.dismissal]
            if same:
                self._show(same[0])

        self._with_fresh_list(go)

    def accept(self) -> None:
        edit = self._shown().doubt.fix()
        self.workspace.require_document().apply(edit)
        self.next()

    def dismiss(self) -> None:
        dismissal, document = self._shown().dismissal, self.workspace.require_document()
        dismissed = (*document.decisions.dismissed, dismissal)
        document.decide(lambda annotation: annotation.deciding(dismissed=dismissed))
        self.preview.release()
        self._leave_item()
        self.next()

    def _with_fresh_list(self, step: Callable[[list[ReviewItem]], None]) -> None:
        self.workspace.require_labels()
        self._waiting = step
        self.live.hurry()
        self._on_listed()

    def _on_listed(self) -> None:
        if self._waiting and self.list.items is not None:
            step, self._waiting = self._waiting, None
            step(self.list.items)

    def _show(self, item: ReviewItem) -> None:
        self.workspace.show_labels()
        self.current = item
        self._visited.add(item.dismissal)
        graph, doubt = self.live.now().graph, item.doubt
        fix = doubt.fix()
        # A ring round the centreline would cover the edges that are to be taken off.
        marks = [] if BACKGROUND in fix.values else [doubt.line]
        self.preview.show(graph.skeleton, fix, marks)
        self.preview.is_held = True
        document = self.workspace.require_document()
        self.workspace.canvas.look_at(document, doubt.line, CONTEXT * graph.diameter)
        self.seen.note_view()  # The shade must not lie over what is to be judged.
        keys = "Y accepts, X dismisses, N skips. Hold H to see the photograph."
        self.workspace.say(f"{doubt.kind.capitalize()}: {doubt.proposal}? {keys}")
        self.moved.emit()

    def _show_unseen(self) -> None:
        self.stop()
        self.workspace.show_labels()
        self.seen.go_to_unseen()
        self.workspace.say("You had not yet seen this part. Correct what is wrong; N goes on.")

    def _finish(self, skipped: int) -> None:
        self.stop()
        self._visited.clear()
        self.workspace.canvas.look_at_all()
        again = " N goes through the fixes that you skipped." if skipped else ""
        self.workspace.say(f"You have seen all of it. W marks the photograph done.{again}")

    def _shown(self) -> ReviewItem:
        self.workspace.require_labels()
        if self.current is None or not self.preview.is_held:
            hint = "The next is on its way." if self.is_waiting else "N goes to the next one."
            raise RetinaError(f"No fix is on show. {hint}")
        return self.current

    def _on_switched(self) -> None:
        self._visited.clear()
        self._waiting = None
        self._leave_item()

    def _leave_item(self) -> None:
        """The fix on show was for the labels as they were."""
        self.current = None
        self.moved.emit()
