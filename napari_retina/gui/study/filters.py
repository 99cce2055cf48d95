"""The controls that choose the study table's rows, their order, and what is plotted."""

import math

import pandas as pd
from qtpy.QtCore import QObject, Signal
from qtpy.QtWidgets import QComboBox, QLineEdit

from napari_retina.gui.study.folder import FILTERS
from napari_retina.gui.workspace import widgets
from napari_retina.study.dictionary import title_of
from napari_retina.study.selection import Selection

STATES = {"Any state": (), **{name: FILTERS[name] for name in FILTERS if name != "all"}}
GRADES = {
    "Any quality": (),
    "good": ("good",),
    "usable": ("usable",),
    "good or usable": ("good", "usable"),
    "reject": ("reject",),
}
# Each names a column that must have some text, and one that must have none.
REMARKS = {
    "Any cautions": ("", ""),
    "with cautions": ("cautions", ""),
    "no cautions": ("", "cautions"),
    "flagged": ("check", ""),
    "not flagged": ("", "check"),
}


class Filters(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.sort_by, self.descending = "file", False
        self.state, self.quality, self.remarks = _choice(STATES), _choice(GRADES), _choice(REMARKS)
        self.search = widgets.line("Search")
        self.x, self.y = widgets.combo_box("measure"), widgets.combo_box("against")
        self.x.setToolTip("The measure to plot, and to limit with From and To.")
        self.y.setToolTip("A histogram, or a second measure for a scatter plot.")
        self.low, self.high = widgets.line("From"), widgets.line("To")
        self._measures: list[str] = []
        self.x.activated.connect(self._forget_limits)
        for box in (self.state, self.quality, self.remarks, self.x, self.y):
            box.activated.connect(self.changed)
        for line in (self.search, self.low, self.high):
            line.textEdited.connect(self.changed)

    def selection(self) -> Selection:
        return Selection(
            STATES[self.state.currentText()],
            GRADES[self.quality.currentText()],
            *REMARKS[self.remarks.currentText()],
            self.search.text().strip(),
            self.x.currentData() or "",
            _limit(self.low, -math.inf),
            _limit(self.high, math.inf),
            self.sort_by,
            self.descending,
        )

    def sort(self, column: str) -> None:
        self.descending = column == self.sort_by and not self.descending
        self.sort_by = column
        self.changed.emit()

    def check_first(self) -> None:
        self.sort_by, self.descending = "check_score", True
        self.changed.emit()

    def clear(self) -> None:
        self.sort_by, self.descending = "file", False
        for box in (self.state, self.quality, self.remarks):
            box.setCurrentIndex(0)
        self.search.clear()
        self._forget_limits()

    def offer_measures(self, table: pd.DataFrame) -> None:
        """Micrometres are offered once some photograph has a pixel size."""
        has_sizes = table["pixel_size_um"].notna().any()
        numbers = [name for name, kind in table.dtypes.items() if kind.kind == "f"]
        measures = [name for name in numbers if has_sizes or not name.endswith("_um")]
        if measures != self._measures:
            self._measures, titles = measures, {name: title_of(name) for name in measures}
            widgets.list_choices(self.x, titles, self.x.currentData() or "avr")
            widgets.list_choices(self.y, {"": "Histogram", **titles}, self.y.currentData() or "")
            for box in (self.x, self.y):
                if view := box.view():
                    view.setMinimumWidth(view.sizeHintForColumn(0) + 30)

    def _forget_limits(self) -> None:
        self.low.clear()
        self.high.clear()


def _choice(titles: dict) -> QComboBox:
    box = widgets.combo_box(next(iter(titles)))
    box.addItems(titles)
    return box


def _limit(line: QLineEdit, otherwise: float) -> float:
    """What is no number sets no limit, and turns red."""
    text = line.text().strip().replace(",", ".")
    line.setStyleSheet("")
    try:
        return float(text) if text else otherwise
    except ValueError:
        line.setStyleSheet("color: #ff6060")
        return otherwise
