"""The fixes that are proposed for the labels, and how much of the photograph has been seen."""

from qtpy.QtWidgets import QListWidget, QListWidgetItem, QProgressBar, QVBoxLayout, QWidget

from napari_retina.editing.review.ranking import ReviewItem
from napari_retina.gui.review.reviewer import Reviewer
from napari_retina.gui.workspace import widgets
from napari_retina.gui.workspace.actions import Actions

MOST_ROWS = 200


class LabellingPage(QWidget):
    def __init__(self, reviewer: Reviewer, actions: Actions) -> None:
        super().__init__()
        self.reviewer, self.workspace = reviewer, reviewer.workspace
        self._items: list[ReviewItem] = []
        self.summary = widgets.text()
        self.list = QListWidget()
        self.list.setFocusPolicy(widgets.NO_FOCUS)
        self.list.itemClicked.connect(self._go_to)
        self.share_seen = QProgressBar()
        self.share_seen.setTextVisible(False)
        self.share_seen.setFixedHeight(8)
        self.seen_words = widgets.text()
        self.seen_words.setToolTip("After the last fix, N goes to each part not yet seen.")
        self.shade = widgets.check_box("Shade the rest", reviewer.seen.is_shaded)
        self.shade.clicked.connect(reviewer.seen.shade)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.addWidget(widgets.action_row(actions, "next doubt", "accept", "dismiss"))
        layout.addWidget(self.summary)
        layout.addWidget(self.list, stretch=1)
        layout.addWidget(widgets.row(self.seen_words, self.shade))
        layout.addWidget(self.share_seen)
        reviewer.list.listed.connect(self._refresh)
        reviewer.moved.connect(self._mark_current)
        reviewer.seen.changed.connect(self._show_share_seen)
        self._refresh()
        self._show_share_seen()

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
            return "Likely mistakes are listed here once there are labels."
        if items is None:
            return "Looking for likely mistakes…"
        if not items:
            return "There is no fix to propose. N goes to the parts not yet seen."
        return f"{len(items)} to look at, the largest first, each with its chance of helping."

    def _show_share_seen(self) -> None:
        coverage = self.reviewer.seen.coverage
        # It is rounded down, so that 100% means all.
        percent = int(100 * coverage.share_seen) if coverage else 0
        self.share_seen.setValue(percent)
        self.seen_words.setText(f"Seen from close by: {percent}%")

    def _mark_current(self) -> None:
        current = self.reviewer.current
        self.list.setCurrentRow(self._items.index(current) if current in self._items else -1)

    def _go_to(self, row: QListWidgetItem) -> None:
        with self.workspace.reporting():
            self.reviewer.go_to(self._items[self.list.row(row)])
