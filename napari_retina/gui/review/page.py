"""The tab that lists the doubtful places."""

from qtpy.QtWidgets import QListWidget, QListWidgetItem

from napari_retina.editing.review.ranking import ReviewItem
from napari_retina.gui.review.reviewer import Reviewer
from napari_retina.gui.workspace import widgets
from napari_retina.gui.workspace.actions import Actions

MOST_ROWS = 200


class ReviewPage(widgets.Page):
    def __init__(self, reviewer: Reviewer, actions: Actions) -> None:
        super().__init__()
        self.reviewer, self.workspace = reviewer, reviewer.workspace
        self._items: list[ReviewItem] = []
        self.summary = widgets.text()
        self.list = QListWidget()
        self.list.setFocusPolicy(widgets.NO_FOCUS)
        self.list.itemClicked.connect(self._go_to)
        buttons = widgets.action_row(actions, "next doubt", "accept", "dismiss")
        self.fill(buttons, self.summary, self.list, stretch=False)
        reviewer.list.listed.connect(self._refresh)
        reviewer.moved.connect(self._mark_current)
        self._refresh()

    def _refresh(self) -> None:
        items = self.reviewer.list.items or []
        self._items = items[:MOST_ROWS]
        self.summary.setText(self._summary())
        self.list.clear()
        self.list.addItems(
            f"{item.error_probability:.0%}  {item.doubt.kind.capitalize()}: {item.doubt.proposal}"
            for item in self._items
        )
        self._mark_current()

    def _summary(self) -> str:
        document, items = self.workspace.current, self.reviewer.list.items
        if document is None or not document.has_labels:
            return "Doubtful places are listed here once there are labels."
        if items is None:
            return "Looking for doubtful places…"
        return f"{len(items)} doubtful places, each with its chance of being a mistake."

    def _mark_current(self) -> None:
        current = self.reviewer.current
        self.list.setCurrentRow(self._items.index(current) if current in self._items else -1)

    def _go_to(self, row: QListWidgetItem) -> None:
        with self.workspace.reporting():
            self.reviewer.go_to(self._items[self.list.row(row)])
