"""The dock below the photograph that holds the whole study."""

from functools import partial

from qtpy.QtGui import QHideEvent, QShowEvent
from qtpy.QtWidgets import QTabWidget, QVBoxLayout, QWidget

from napari_retina.gui.study.exports import Exports
from napari_retina.gui.study.eyes_page import EyesPage
from napari_retina.gui.study.graders import Graders
from napari_retina.gui.study.graders_page import GradersPage
from napari_retina.gui.study.live_table import LiveTable
from napari_retina.gui.study.marking import Marker
from napari_retina.gui.study.names_page import NamesPage
from napari_retina.gui.study.table_page import TablePage
from napari_retina.gui.workspace import widgets
from napari_retina.study.study import WAITING


class StudyPanel(QWidget):
    def __init__(self, graders: Graders) -> None:
        super().__init__()
        walker, workspace = graders.walker, graders.workspace
        self.live = live = LiveTable(walker.folder)
        self.marker, self.exports = Marker(walker.folder), Exports(live)
        self.photographs = TablePage(live, walker, self.marker)
        self.names = NamesPage(live)
        self.eyes = EyesPage(live, walker, self.exports)
        self.graders = GradersPage(live, graders, self.exports)
        self.tabs = QTabWidget()
        self.tabs.setFocusPolicy(widgets.NO_FOCUS)
        self.tabs.setStyleSheet("QTabBar::tab { padding: 3px 6px; min-width: 0 }")
        self.tabs.addTab(self.photographs, "Photographs")
        self.tabs.addTab(self.names, "Patients")
        self.tabs.addTab(self.eyes, "Eyes and visits")
        self.tabs.addTab(self.graders, "Second grader")

        self.pause = widgets.button("", "Click to pause the measuring, or to go on with it.")
        self.pause.clicked.connect(lambda: live.pause(live.filling.busy))
        button = partial(widgets.reporting_button, workspace)
        table_help = "Every photograph's row, whatever the filters, with a data dictionary."
        table = button("Export table…", self.exports.table, table_help)
        report = button("Study report…", self.exports.report, "One HTML file about the study.")
        self.tabs.setCornerWidget(widgets.row(self.pause, table, report))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(2, 2, 2, 0)
        layout.addWidget(self.tabs, stretch=1)
        layout.addWidget(widgets.TaskProgress(self.marker.task, self.marker.cancel))
        for task in (self.exports.task, self.graders.task, self.names.task):
            layout.addWidget(widgets.TaskProgress(task, task.cancel))
        live.updated.connect(self._show_progress)
        live.filling.busy_changed.connect(self._show_progress)
        self._show_progress()

    def showEvent(self, event: QShowEvent | None) -> None:
        super().showEvent(event)
        self.live.watch(True)

    def hideEvent(self, event: QHideEvent | None) -> None:
        super().hideEvent(event)
        # The measuring goes on in a minimised window, and for an export that waits for it.
        if event and not event.spontaneous() and not self.exports.is_waiting:
            self.live.watch(False)

    def _show_progress(self) -> None:
        waiting = int((self.live.table["status"] == WAITING).sum())
        verb = "Pause" if self.live.filling.busy else "Measure"
        self.pause.setText(f"{verb} ({waiting:,} to go)")
        self.pause.setVisible(waiting > 0)
