"""The table with a row for each eye and visit."""

import numpy as np
from qtpy.QtCore import QModelIndex
from qtpy.QtGui import QShowEvent

from napari_retina.errors import RetinaError
from napari_retina.gui.study.exports import Exports
from napari_retina.gui.study.live_table import LiveTable
from napari_retina.gui.study.side_by_side import SideBySide
from napari_retina.gui.study.table_view import TableView
from napari_retina.gui.study.walker import Walker
from napari_retina.gui.workspace import widgets
from napari_retina.study.eyes import RULE, eye_table
from napari_retina.study.retest import TITLES, change_columns
from napari_retina.study.selection import Selection
from napari_retina.study.wording import main_measures

NO_PATIENTS = "No photograph has a patient yet. Say where those come from, under Patients."


class EyesPage(widgets.Page):
    def __init__(self, live: LiveTable, walker: Walker, exports: Exports) -> None:
        super().__init__()
        self.live, self.walker, self.workspace = live, walker, live.workspace
        self.view, self.summary, self.search = TableView(), widgets.text(), widgets.line("Search")
        self.summary.setToolTip(widgets.as_plain_tooltip(RULE))
        self.window_of_two: SideBySide | None = None
        self._sort_by, self._descending = "", False
        self._eyes = eye_table(live.table.iloc[:0])
        two = widgets.reporting_button(
            self.workspace, "Side by side…", self._side_by_side, "Two visits of the selected eye."
        )
        export = widgets.reporting_button(self.workspace, "Export eyes…", exports.eyes)
        self.fill(widgets.row(two, export, self.search), self.view, self.summary, stretch=False)
        self.view.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.view.clicked.connect(self._open)
        self.view.doubleClicked.connect(two.click)
        self.view.heading.sectionClicked.connect(self._sort)
        self.search.textEdited.connect(self._arrange)
        live.updated.connect(self._refresh)

    def showEvent(self, event: QShowEvent | None) -> None:
        super().showEvent(event)
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            self._eyes = eye_table(self.live.table)
            self._arrange()

    def _sort(self, place: int) -> None:
        column = self.view.cells.columns[place]
        self._descending = column == self._sort_by and not self._descending
        self._sort_by = column
        self._arrange()

    def _arrange(self) -> None:
        eyes, search = self._eyes, self.search.text().strip()
        changes = [change_columns(measure) for measure in TITLES if eyes["avr_change"].count()]
        columns = ["patient", "eye", "visit", *main_measures(eyes)]
        columns += [column for change, _, exceeds in changes for column in (change, exceeds)]
        columns += ["photograph_count", "status", "file", "check"]
        selection = Selection(search=search, sort_by=self._sort_by, descending=self._descending)
        self.view.show_rows(eyes, columns, selection.rows_of(eyes))
        summary = f"{len(eyes):,} eyes and visits, each by its best photograph."
        if changes:
            changed = np.any([eyes[exceeds] == "yes" for _, _, exceeds in changes], axis=0).sum()
            summary += f" {changed:,} have changed by more than the retest error."
        self.summary.setText(summary if len(eyes) else NO_PATIENTS)

    def _open(self, index: QModelIndex) -> None:
        self.walker.go_to(self.view.cells.value(index.row(), "file"))

    def _side_by_side(self) -> None:
        selected = self.view.selected_files()
        if not selected:
            raise RetinaError("Select an eye first." if len(self._eyes) else NO_PATIENTS)
        self.window_of_two = self.window_of_two or SideBySide(self.live, self)
        self.window_of_two.show_eye_of(selected[0])
