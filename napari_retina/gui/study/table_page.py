"""The study table, with its plot beside it."""

import numpy as np
from qtpy.QtCore import QModelIndex, Qt
from qtpy.QtWidgets import QHBoxLayout, QMenu, QSplitter, QVBoxLayout, QWidget

from napari_retina.gui.study.filters import Filters
from napari_retina.gui.study.live_table import LiveTable
from napari_retina.gui.study.marking import Marker
from napari_retina.gui.study.plot_view import PlotView
from napari_retina.gui.study.table_view import TableView
from napari_retina.gui.study.walker import Walker
from napari_retina.gui.workspace import widgets
from napari_retina.study.dictionary import title_of
from napari_retina.study.plots import histogram, scatter
from napari_retina.study.wording import main_measures

Order = Qt.SortOrder


class TablePage(QWidget):
    def __init__(self, live: LiveTable, walker: Walker, marker: Marker) -> None:
        super().__init__()
        self.live, self.walker, self.marker, self.workspace = live, walker, marker, live.workspace
        self.filters = filters = Filters()
        self.view, self.plot = TableView(), PlotView()
        self.all_columns = widgets.check_box("All columns", False)
        self.why = widgets.text()
        self.why.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 4)
        self._leads_the_walk = False

        first = widgets.button(
            "Check these first",
            "Order by outliers, low quality, uncertainty and disagreement between two photographs "
            "of one eye. PageDown and W then follow that order.",
        )
        first.clicked.connect(self._check_first)
        choices = widgets.row(
            first, filters.state, filters.quality, filters.remarks, filters.search
        )
        marking = QHBoxLayout()
        marking.addWidget(self._mark_button())
        marking.addWidget(self.all_columns)
        marking.addWidget(self.why, stretch=1)
        limits = widgets.row(filters.low, filters.high)
        halves = QSplitter()
        halves.addWidget(self.view)
        halves.addWidget(widgets.column(widgets.row(filters.x, filters.y), self.plot, limits))
        halves.setStretchFactor(0, 1)
        halves.setSizes([700, 260])
        layout = QVBoxLayout(self)
        layout.setContentsMargins(2, 4, 2, 2)
        layout.setSpacing(4)
        layout.addWidget(choices)
        layout.addWidget(halves, stretch=1)
        layout.addLayout(marking)

        self.view.heading.setSortIndicatorShown(True)
        self.view.heading.sectionClicked.connect(lambda i: filters.sort(self.view.cells.columns[i]))
        self.view.clicked.connect(self._on_row_clicked)
        self.plot.chosen.connect(lambda point: walker.go_to(self.view.files()[point]))
        self.all_columns.toggled.connect(lambda: self._show(self.view.cells.rows))
        filters.changed.connect(self._on_filters_changed)
        live.updated.connect(self._on_updated)
        walker.moved.connect(self._follow_the_walker)
        self.workspace.project_changed.connect(self._start_over)
        self._on_updated(False)

    def _mark_button(self) -> QWidget:
        button = widgets.button("Mark selected", "Select rows with Shift+click or Ctrl+click.")
        self.menu = QMenu(button)
        self.menu.addAction("Select all rows on show", self.view.selectAll)
        self.menu.addSeparator()
        self.menu.addAction("Done…", lambda: self.marker.ask(self.view.selected_files(), "done"))
        self.menu.addAction(
            "Ungradable…", lambda: self.marker.ask(self.view.selected_files(), "ungradable")
        )
        self.menu.addAction(
            "Reopen…", lambda: self.marker.ask(self.view.selected_files(), "reopened")
        )
        button.setMenu(self.menu)
        return button

    def _start_over(self) -> None:
        self._leads_the_walk = False
        self.filters.clear()

    def _check_first(self) -> None:
        self.filters.check_first()
        files = self.view.files()
        if len(files):
            self.walker.go_to(files[0])

    def _on_filters_changed(self) -> None:
        self._leads_the_walk = True
        self._arrange()
        self.view.scrollToTop()
        self._lead_the_walk()

    def _on_updated(self, is_for_an_edit: bool) -> None:
        """Rows do not move for an edit, nor from under the mouse while more are being measured."""
        table, cells = self.live.table, self.view.cells
        self.filters.offer_measures(table)
        is_in_use = self.live.filling.busy and self.view.underMouse()
        was_empty = not len(cells.table)
        if len(table) == len(cells.table) and len(table) and (is_for_an_edit or is_in_use):
            self._show(cells.rows)
            return
        self._arrange()
        if was_empty:
            self._follow_the_walker()
        if self.live.folder.follows_the_table:
            self._lead_the_walk()

    def _lead_the_walk(self) -> None:
        if self._leads_the_walk and len(self.live.table):
            self.live.folder.follow_the_table(list(self.view.files()))

    def _arrange(self) -> None:
        self._show(self.filters.selection().rows_of(self.live.table))

    def _show(self, rows: np.ndarray) -> None:
        table, filters, columns = self.live.table, self.filters, self._columns()
        self.view.show_rows(table, columns, rows)
        place = columns.index(filters.sort_by) if filters.sort_by in columns else -1
        order = Order.DescendingOrder if filters.descending else Order.AscendingOrder
        self.view.heading.setSortIndicator(place, order)

        x, y = filters.x.currentData(), filters.y.currentData()
        across = title_of(x), table[x].to_numpy()[rows]
        plot = scatter(*across, title_of(y), table[y].to_numpy()[rows]) if y else histogram(*across)
        self.plot.show_plot(plot, table["check"].to_numpy()[rows] != "")
        self._describe_current()

    def _columns(self) -> list[str]:
        table, filters = self.live.table, self.filters
        if self.all_columns.isChecked():
            return list(table.columns)
        named = [name for name in ("patient", "visit") if any(table[name].to_numpy())]
        measures = [*main_measures(table), filters.x.currentData(), filters.y.currentData()]
        columns = ["file", "state", "quality", *measures, *named, "eye", "check", "cautions"]
        if filters.sort_by == "check_score":
            # The reason for the order must be in sight.
            columns.insert(columns.index("avr") + 1, "check")
        return list(dict.fromkeys(filter(None, [*columns, "status", "reasons"])))

    def _on_row_clicked(self, index: QModelIndex) -> None:
        for line in (self.filters.search, self.filters.low, self.filters.high):
            line.clearFocus()  # That gives the letters back to the tools.
        if len(self.view.selected_files()) == 1:
            self.walker.go_to(self.view.selected_files()[0])
        self._describe_current()

    def _follow_the_walker(self) -> None:
        if self.walker.name and len(self.view.selected_files()) <= 1:
            self.view.go_to_file(self.walker.name)
        self._describe_current()

    def _describe_current(self) -> None:
        row = self.view.row_of(self.walker.name)
        self.plot.mark(row)
        why = "" if row is None else self.view.cells.value(row, "check")
        count = f"{len(self.view.cells.rows):,} of {len(self.live.table):,} rows."
        self.why.setText(f"{count} Check this one: {why}." if why else count)
        self.why.setToolTip(widgets.as_plain_tooltip(why))
