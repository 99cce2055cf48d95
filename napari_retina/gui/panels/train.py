"""The Train dock widget."""

import napari
from qtpy.QtWidgets import QTabWidget, QVBoxLayout, QWidget

from napari_retina.gui.app import app_for
from napari_retina.gui.panels import widgets
from napari_retina.gui.panels.model_list import ModelsPage
from napari_retina.gui.panels.train_job import JobPage
from napari_retina.gui.panels.train_setup import SetupPage


class TrainPanel(QWidget):
    def __init__(self, napari_viewer: napari.Viewer) -> None:
        super().__init__()
        self.app = app_for(napari_viewer)
        self.setup, self.job, self.models = (
            SetupPage(self.app),
            JobPage(self.app),
            ModelsPage(self.app),
        )
        self.tabs = QTabWidget()
        self.tabs.setFocusPolicy(widgets.NO_FOCUS)
        for page, title in [(self.setup, "Set up"), (self.job, "Job"), (self.models, "Models")]:
            self.tabs.addTab(page, title)
        self.message = widgets.Message(self.app.workspace)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 2, 4, 2)
        layout.addWidget(self.tabs, stretch=1)
        layout.addWidget(self.message)
        self.setMinimumWidth(widgets.PANEL_WIDTH)

        self._was_running = False
        self.app.trainer.changed.connect(self._turn_to_a_new_job)
        self.app.trainer.poll()
        status = self.app.trainer.status
        if status is not None and status.state != "finished":
            self.tabs.setCurrentWidget(self.job)

    def _turn_to_a_new_job(self) -> None:
        if self.app.trainer.is_running and not self._was_running:
            self.tabs.setCurrentWidget(self.job)
        self._was_running = self.app.trainer.is_running
