"""The tab with the measures, which are only worked out while it is on show."""

from functools import partial

from qtpy.QtCore import Qt
from qtpy.QtGui import QAction, QHideEvent, QShowEvent
from qtpy.QtWidgets import QLabel, QLineEdit, QMenu, QTreeWidgetItem

from napari_retina.analysis.results.pixel_size import ESTIMATED
from napari_retina.gui.measure.feature import Measuring
from napari_retina.gui.measure.landmarks import set_in_view
from napari_retina.gui.measure.trunks import TrunkView
from napari_retina.gui.workspace import widgets
from napari_retina.gui.workspace.actions import Actions
from napari_retina.gui.workspace.dialogs import TABLE_FILTER, ask_for_file
from napari_retina.gui.workspace.hand import Hand
from napari_retina.measures import display
from napari_retina.measures.measurement import Measurement

TRUNKS, SEGMENTS = "Vessels in CRAE and CRVE", "Segments"
HINT = (
    "With the Measure tool, drag the disc, its edge or the fovea. Click a vessel to leave it out; "
    "Shift+click leaves out a few cross-sections."
)
DISPLAY, USER = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.UserRole


class MeasurePage(widgets.Page):
    def __init__(self, measuring: Measuring, hand: Hand, actions: Actions) -> None:
        super().__init__()
        self.workspace, self.hand = hand.workspace, hand
        self.measurer, self.overlay = measuring.measurer, measuring.overlay
        self.sizes = measuring.pixel_size
        self.headline = widgets.text()
        self.headline.setStyleSheet("font-weight: bold")
        self.view = widgets.combo_box("measures")
        views = {TRUNKS: TRUNKS} | display.ZONE_TITLES | {SEGMENTS: SEGMENTS}
        widgets.list_choices(self.view, views, TRUNKS)
        self.trunks = TrunkView(self.overlay)
        self.view.activated.connect(self._refresh)
        self.table = widgets.table()
        self.table.setMaximumHeight(widgets.UNLIMITED)
        self.table.itemClicked.connect(self._go_to)
        self.tool = widgets.action_button(actions, "measure", checkable=True)
        self.tool.setToolTip(HINT)

        self.in_view = {name: widgets.check_box(name.title(), False) for name in ("disc", "fovea")}
        for name, box in self.in_view.items():
            box.setToolTip(f"Whether the {name} is in view. Tick it to place one.")
            box.clicked.connect(partial(self._set_in_view, name))
        self.pixel_size = QLineEdit()
        self.pixel_size.setToolTip(
            "On the retina. A project keeps it. A table or DICOM comes first."
        )
        self.pixel_size.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.pixel_size.editingFinished.connect(self._set_pixel_size)
        sizes, menu = widgets.button("More"), QMenu(self)
        menu.addAction("Read a table of pixel sizes…", self._read_sizes)
        menu.addAction("Forget the table", self._forget_sizes)
        self.from_disc = QAction("Estimate an unknown size from the disc", self)
        self.from_disc.triggered.connect(self._estimate_from_disc)
        self.mask_widths = QAction("Take widths from the labels, not the photograph", self)
        self.mask_widths.triggered.connect(self._use_mask_widths)
        for action in (self.from_disc, self.mask_widths):
            action.setCheckable(True)
            menu.addAction(action)
        sizes.setMenu(menu)

        export = measuring.export
        self.fill(
            self.headline,
            widgets.row(self.view, self.tool),
            self.trunks,
            self.table,
            widgets.row(
                *self.in_view.values(), widgets.action_row(actions, "find again", "take back in")
            ),
            widgets.row(QLabel("µm a pixel"), self.pixel_size, sizes),
            widgets.action_row(actions, "export table", "export segments", "export report"),
            widgets.TaskProgress(export.task, export.task.cancel),
            stretch=False,
        )
        self.measurer.measured.connect(self._refresh)
        self.workspace.committing.connect(self._set_pixel_size)
        hand.changed.connect(self._show_tool)
        self.tool.clicked.connect(self._show_tool)

    def showEvent(self, event: QShowEvent | None) -> None:
        super().showEvent(event)
        if event is not None and not event.spontaneous():  # A window being restored is spontaneous.
            self.measurer.show(True)
            if self.workspace.current and self.workspace.current.has_labels:
                self.hand.choose_tool("measure")
                self.workspace.say(HINT)

    def hideEvent(self, event: QHideEvent | None) -> None:
        super().hideEvent(event)
        if event is not None and not event.spontaneous():
            self.measurer.show(False)
            if self.hand.tool == "measure":
                self.workspace.say("")
            self.hand.put_down("measure")

    def _show_tool(self) -> None:
        self.tool.setChecked(self.hand.tool == "measure")

    def _refresh(self) -> None:
        result, size = self.measurer.result, self.measurer.size
        lines = display.headline(result) if result else [self.measurer.obstacle, "", ""]
        if size.source == ESTIMATED:
            lines = [*lines, "Micrometres are estimated from the disc."]
        if result and self.workspace.settings.widths == "mask":
            lines = [*lines, "Widths are those of the labels."]
        if size.problem:
            lines = [*lines, size.problem]
        self.headline.setText("\n".join(lines))
        document = self.workspace.current
        for name, box in self.in_view.items():
            box.setChecked(bool(document and getattr(document.landmarks, name, None)))
        if not self.pixel_size.hasFocus():
            known = f"{size.micrometres:g}" if size.micrometres else ""
            self.pixel_size.setText(known if size.source == "setting" else "")
            self.pixel_size.setPlaceholderText(f"{known} ({size.source})" if known else "unknown")

        self.from_disc.setChecked(bool(document and document.analysis.pixel_sizes.from_disc))
        self.mask_widths.setChecked(self.workspace.settings.widths == "mask")

        shows_trunks = self.view.currentData() == TRUNKS
        self.trunks.setVisible(shows_trunks)
        self.table.setVisible(not shows_trunks)
        if not shows_trunks:
            self._fill_table(result)

    def _fill_table(self, result: Measurement | None) -> None:
        scrolled = self.table.verticalScrollBar()
        assert scrolled is not None
        position = scrolled.value()
        self.table.clear()
        self.table.setSortingEnabled(False)
        if result and self.view.currentData() == SEGMENTS:
            self._list_segments(result)
        elif result:
            self._list_zone(result)
        for column in range(self.table.columnCount()):
            self.table.resizeColumnToContents(column)
        scrolled.setValue(position)

    def _list_zone(self, result: Measurement) -> None:
        self._set_headings("", "Arteries", "Veins", "All")
        for title, figures, reasons in display.zone_rows(result, self.view.currentData()):
            item = QTreeWidgetItem(self.table, [title, *figures])
            for column, reason in enumerate(reasons, 1):
                item.setToolTip(column, reason)
        for title, figure, reason in display.photograph_rows(result):
            item = QTreeWidgetItem(self.table, [f"{title}: {figure}"])
            item.setFirstColumnSpanned(True)  # It is neither the arteries' nor the veins'.
            item.setToolTip(0, reason)

    def _list_segments(self, result: Measurement) -> None:
        unit = "um" if result.pixel_size_um else "px"
        self._set_headings("Type", "Length", f"Width {unit.replace('u', 'µ')}", "Arc/chord", "In")
        digits = {f"length_{unit}": 0, f"calibre_{unit}": 1, "arc_chord_ratio": 3}
        for index, row in enumerate(result.segments):
            use = "left out" if row["left_out"] else str(row["used_in"]).upper()
            item = QTreeWidgetItem(self.table, [str(row["type"]), "", "", "", use])
            item.setData(0, USER, index)
            for column, (name, places) in enumerate(digits.items(), 1):
                value = row[name]
                if isinstance(value, float):  # Numbers sort as numbers, unlike text.
                    item.setData(column, DISPLAY, round(value, places))
                else:
                    item.setToolTip(column, str(row["reasons"]))
        self.table.setSortingEnabled(True)
        header = self.table.header()
        if header:
            header.setSortIndicatorShown(False)  # It would widen every column.

    def _set_headings(self, *headings: str) -> None:
        if self.table.columnCount() != len(headings):
            self.table.setColumnCount(len(headings))
            self.table.sortByColumn(2, Qt.SortOrder.DescendingOrder)
        self.table.setHeaderLabels(headings)

    def _go_to(self, item: QTreeWidgetItem) -> None:
        with self.workspace.reporting():
            index = item.data(0, USER)
            if index is not None:
                self.overlay.go_to_segment(index)

    def _set_in_view(self, name: str) -> None:
        with self.workspace.reporting():
            set_in_view(self.workspace, name, self.in_view[name].isChecked())
        self._refresh()

    def _set_pixel_size(self) -> None:
        was_typed_in, text = self.pixel_size.isModified(), self.pixel_size.text()
        self.pixel_size.setModified(False)
        self.pixel_size.clearFocus()
        if was_typed_in:
            with self.workspace.reporting():
                self.sizes.set(text)
            self._refresh()

    def _read_sizes(self) -> None:
        path = ask_for_file(self.workspace, "Pixel sizes by file", TABLE_FILTER)
        if path:
            with self.workspace.reporting():
                self.sizes.use_table(path)

    def _estimate_from_disc(self, wanted: bool) -> None:
        with self.workspace.reporting():
            self.sizes.estimate_from_disc(wanted)

    def _use_mask_widths(self, wanted: bool) -> None:
        self.workspace.settings.widths = "mask" if wanted else "photograph"

    def _forget_sizes(self) -> None:
        with self.workspace.reporting():
            self.sizes.forget_table()
