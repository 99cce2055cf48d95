"""A pandas table on screen. Only the cells in view are ever written out."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from qtpy.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, QModelIndex, Qt
from qtpy.QtGui import QColor
from qtpy.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView

from napari_retina.gui.workspace.widgets import NO_FOCUS, as_plain_tooltip
from napari_retina.study.dictionary import described, title_of
from napari_retina.study.wording import cell_text

FLAGGED_COLOUR = "#f0a030"
ROW_HEIGHT, PADDING = 20, 18
WIDTHS = {
    "file": 175,
    "check": 330,
    "cautions": 220,
    "reasons": 220,
    "state": 84,
    "visit": 84,
    "patient": 70,
    "status": 84,
}
Role = Qt.ItemDataRole


class TableModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.table = pd.DataFrame()
        self.columns: list[str] = []
        self.rows = np.zeros(0, int)  # These are the numbers of the table's rows on show.
        self._arrays: dict[str, np.ndarray] = {}

    def show(self, table: pd.DataFrame, columns: Sequence[str], rows: np.ndarray) -> None:
        self.beginResetModel()
        self.table, self.columns, self.rows, self._arrays = table, list(columns), rows, {}
        self.endResetModel()

    def value(self, row: int, column: str) -> Any:
        if column not in self._arrays:
            self._arrays[column] = self.table[column].to_numpy()
        return self._arrays[column][self.rows[row]]

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.columns)

    def data(self, index: QModelIndex, role: int = Role.DisplayRole) -> Any:
        row, column = index.row(), self.columns[index.column()]
        if role == Role.DisplayRole:
            return cell_text(column, self.value(row, column))
        if role == Role.ToolTipRole:
            return as_plain_tooltip(cell_text(column, self.value(row, column)))
        if role == Role.ForegroundRole and self._stands_out(row, column):
            return QColor(FLAGGED_COLOUR)
        return None

    def headerData(self, section: int, way: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if way == Qt.Orientation.Horizontal and section < len(self.columns):
            if role == Role.DisplayRole:
                return title_of(self.columns[section])
            if role == Role.ToolTipRole:
                return as_plain_tooltip(described(self.columns[section]).meaning)
        return None

    def _stands_out(self, row: int, column: str) -> bool:
        if column.endswith("_exceeds_retest"):
            return self.value(row, column) == "yes"
        return (
            column in ("file", "check") and "check" in self.table and bool(self.value(row, "check"))
        )


class _Eliding(QStyledItemDelegate):
    """A path that is too long loses its start, and other text its end."""

    def initStyleOption(self, option: QStyleOptionViewItem | None, index: QModelIndex) -> None:
        super().initStyleOption(option, index)
        model = index.model()
        if option and isinstance(model, TableModel) and model.columns[index.column()] == "file":
            option.textElideMode = Qt.TextElideMode.ElideLeft


class TableView(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.cells = TableModel()
        self.setModel(self.cells)
        self.setFocusPolicy(NO_FOCUS)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setWordWrap(False)
        self.setItemDelegate(_Eliding(self))
        across, down = self.horizontalHeader(), self.verticalHeader()
        assert across is not None
        assert down is not None
        self.heading = across
        across.setHighlightSections(False)
        across.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        across.setStretchLastSection(True)
        across.setStyleSheet("QHeaderView::section { padding: 2px }")
        down.hide()
        down.setMinimumSectionSize(ROW_HEIGHT)
        down.setDefaultSectionSize(ROW_HEIGHT)
        self._widths: dict[str, int] = {}
        across.sectionResized.connect(self._remember_width)

    def show_rows(self, table: pd.DataFrame, columns: Sequence[str], rows: np.ndarray) -> None:
        """The selected photographs stay selected, and the view stays where it is."""
        selected, widths = self.selected_files(), dict(self._widths)
        bars = [bar for bar in (self.verticalScrollBar(), self.horizontalScrollBar()) if bar]
        places = [bar.value() for bar in bars]
        self.cells.show(table, columns, rows)
        for place, column in enumerate(columns):
            fitting = self.fontMetrics().horizontalAdvance(title_of(column)) + PADDING
            self.setColumnWidth(place, widths.get(column) or WIDTHS.get(column, max(52, fitting)))
        self.select_files(selected)
        for bar, place in zip(bars, places, strict=True):
            bar.setValue(place)

    def files(self) -> np.ndarray:
        cells = self.cells
        return cells.table["file"].to_numpy()[cells.rows] if "file" in cells.table else np.zeros(0)

    def selected_files(self) -> list[str]:
        """Ranges are read, since a list of 10,000 selected indexes takes Qt seconds."""
        files, selection = self.files(), self._selection_model().selection()
        ranges = (selection[number] for number in range(len(selection)))
        return list(dict.fromkeys(f for one in ranges for f in files[one.top() : one.bottom() + 1]))

    def select_files(self, files: Sequence[str]) -> None:
        wanted, selection = set(files), QItemSelection()
        is_wanted = np.array([False, *(file in wanted for file in self.files()), False])
        last_column = self.cells.columnCount() - 1
        for start, end in np.flatnonzero(np.diff(is_wanted)).reshape(-1, 2).tolist():
            selection.select(self.cells.index(start, 0), self.cells.index(end - 1, last_column))
        self._selection_model().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def go_to_file(self, file: str) -> None:
        self.select_files([file])
        row = self.row_of(file)
        if row is not None:
            self.scrollTo(self.cells.index(row, max(0, self.columnAt(0))))

    def row_of(self, file: str | None) -> int | None:
        files = self.files().tolist()
        return files.index(file) if file in files else None

    def _selection_model(self) -> QItemSelectionModel:
        model = self.selectionModel()
        assert model is not None
        return model

    def _remember_width(self, place: int, _: int, width: int) -> None:
        if place < len(self.cells.columns) - 1:  # The last one stretches.
            self._widths[self.cells.columns[place]] = width
