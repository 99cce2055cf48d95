"""The two dock widgets, put together from the features' pages."""

from contextlib import suppress
from pathlib import Path

import napari
from qtpy.QtCore import Qt
from qtpy.QtGui import QHideEvent, QShowEvent
from qtpy.QtWidgets import QTabWidget, QVBoxLayout, QWidget

from napari_retina.gui.app import app_for
from napari_retina.gui.compare.page import ComparePage
from napari_retina.gui.exchange.page import ExchangePage
from napari_retina.gui.inspect.page import InspectPage
from napari_retina.gui.label.page import LabelPage
from napari_retina.gui.measure.page import MeasurePage
from napari_retina.gui.quality.line import QualityLine
from napari_retina.gui.review.page import ReviewPage
from napari_retina.gui.saving.rescue import NotSavedNotice
from napari_retina.gui.saving.versions import VersionNotice
from napari_retina.gui.segment.controls import SegmentControls, probabilities_box
from napari_retina.gui.study.marking import ReasonPrompt
from napari_retina.gui.study.page import FolderPage
from napari_retina.gui.train.panel import TrainTabs
from napari_retina.gui.workspace import widgets
from napari_retina.gui.workspace.actions import key_table
from napari_retina.gui.workspace.layers import is_photograph
from napari_retina.io.finding import PROJECT_FOLDER


class RetinaPanel(QWidget):
    def __init__(self, napari_viewer: napari.Viewer) -> None:
        super().__init__()
        self.app = app = app_for(napari_viewer)
        self.workspace = workspace = app.workspace
        actions = app.actions

        self.photographs = widgets.combo_box("photograph")
        self.photographs.setPlaceholderText("No photograph")
        self.photographs.setToolTip("The image layer that is being labelled.")
        self.photographs.activated.connect(self._choose_photograph)
        self.measure_page = MeasurePage(app.measuring, app.hand, actions)
        self.review_page = ReviewPage(app.review, actions)
        self.quality = QualityLine(app.prediction)
        self.tabs = self._tabs()
        self.message = widgets.Message(workspace, "Open a photograph, or a folder of them.")
        self.versions = VersionNotice(workspace)
        self.not_saved = NotSavedNotice(workspace, actions)
        self.reason = ReasonPrompt(app.study.walker)
        self.walking = widgets.action_row(actions, "previous", "done", "next")
        self.resume = self._resume_button()

        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 2, 4, 2)
        opening = (widgets.action_button(actions, name) for name in ("open", "open folder"))
        layout.addWidget(widgets.row(self.photographs, *opening))
        layout.addWidget(self.quality)
        layout.addWidget(self.tabs, stretch=1)
        layout.addWidget(self.reason)
        for widget in (self.versions, self.resume, self.walking, self.not_saved, self.message):
            layout.addWidget(widget)
        self.setMinimumWidth(widgets.PANEL_WIDTH)

        app.hand.changed.connect(self._follow_tool)
        app.review.measuring.started.connect(self._show_review)
        workspace.project_changed.connect(self._follow_project)
        workspace.switched.connect(self._list_photographs)
        events = workspace.canvas.layers.events
        for event in (events.inserted, events.removed, events.reordered, events.renamed):
            event.connect(self._list_photographs)
        app.layer_watch.start()
        self.versions.refresh()
        self._follow_project()
        self._list_photographs()

    def showEvent(self, event: QShowEvent | None) -> None:
        self.app.layer_watch.takes_new_layers = True
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent | None) -> None:
        """Closing the dock sends nothing else."""
        self.app.layer_watch.takes_new_layers = False
        with suppress(RuntimeError):  # Python is shutting down, and Qt has gone before it.
            self.workspace.flush()
        super().hideEvent(event)

    def _tabs(self) -> QTabWidget:
        app, actions = self.app, self.app.actions
        segmenting = SegmentControls(app.segmenter, app.models, actions)
        keys, cheat_sheet = widgets.Page(), widgets.text(key_table(actions.table))
        cheat_sheet.setTextFormat(Qt.TextFormat.MarkdownText)
        keys.fill(cheat_sheet)
        pages = {
            "Label": LabelPage(
                app.click_tools, actions, segmenting, probabilities_box(app.probabilities)
            ),
            "Review": self.review_page,
            "Measure": self.measure_page,
            "Inspect": InspectPage(app.inspector, actions),
            "Folder": FolderPage(app.study, actions),
            "In/out": ExchangePage(app.exchange, app.second_reader, actions),
            "Keys": keys,
        }
        tabs = QTabWidget()
        tabs.setFocusPolicy(widgets.NO_FOCUS)
        tabs.setStyleSheet("QTabBar::tab { padding: 3px 2px; min-width: 0 }")
        for title, page in pages.items():
            tabs.addTab(page, title)
        return tabs

    def _resume_button(self) -> QWidget:
        if not self.workspace.settings.last_project:
            return QWidget()
        last = Path(self.workspace.settings.last_project)
        name = last.parent.name if last.name == PROJECT_FOLDER else last.name
        # A single ampersand would underline the next letter.
        title = f"Continue with {name[:30].replace('&', '&&')}"
        button = widgets.button(title, "Your last folder.")
        button.clicked.connect(lambda: self.app.study.walker.open(last))
        return button

    def _follow_project(self) -> None:
        self.walking.setVisible(self.workspace.project is not None)
        self.resume.setVisible(self.workspace.project is None)

    def _follow_tool(self) -> None:
        if self.app.hand.tool == "measure":
            self.tabs.setCurrentWidget(self.measure_page)

    def _show_review(self) -> None:
        self.tabs.setCurrentWidget(self.review_page)

    def _list_photographs(self) -> None:
        self._listed = list(filter(is_photograph, self.workspace.canvas.layers))
        self.photographs.clear()
        self.photographs.addItems([layer.name for layer in self._listed])
        current = self.workspace.current
        if current is not None and current.layers.image in self._listed:
            self.photographs.setCurrentIndex(self._listed.index(current.layers.image))

    def _choose_photograph(self, index: int) -> None:
        with self.workspace.reporting():
            self.app.opener.use_layer(self._listed[index])


class TrainPanel(TrainTabs):
    def __init__(self, napari_viewer: napari.Viewer) -> None:
        app = app_for(napari_viewer)
        super().__init__(app.trainer)
        self.compare = ComparePage(app.comparer)
        self.tabs.addTab(self.compare, "Compare")
        app.comparer.opened.connect(self._show_comparison)

    def _show_comparison(self) -> None:
        self.tabs.setCurrentWidget(self.compare)
