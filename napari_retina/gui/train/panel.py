"""The tabs of the Train dock widget."""

from qtpy.QtWidgets import QTabWidget, QVBoxLayout, QWidget

from napari_retina.gui.train.job_page import JobPage
from napari_retina.gui.train.models_page import ModelsPage
from napari_retina.gui.train.setup_page import SetupPage
from napari_retina.gui.train.trainer import Trainer
from napari_retina.gui.workspace import widgets


class TrainTabs(QWidget):
    def __init__(self, trainer: Trainer) -> None:
        super().__init__()
        self.trainer = trainer
        self.setup = SetupPage(trainer)
        self.job = JobPage(trainer)
        self.models = ModelsPage(trainer.models)
        self.tabs = QTabWidget()
        self.tabs.setFocusPolicy(widgets.NO_FOCUS)
        self.tabs.addTab(self.setup, "Set up")
        self.tabs.addTab(self.job, "Job")
        self.tabs.addTab(self.models, "Models")
        self.message = widgets.Message(trainer.workspace)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 2, 4, 2)
        layout.addWidget(self.tabs, stretch=1)
        layout.addWidget(self.message)
        self.setMinimumWidth(widgets.PANEL_WIDTH)

        self._was_running = False
        self.trainer.changed.connect(self._show_job_when_it_starts)
        self.trainer.poll()
        status = self.trainer.status
        if status is not None and status.state != "finished":
            self.tabs.setCurrentWidget(self.job)

    def _show_job_when_it_starts(self) -> None:
        if self.trainer.is_running and not self._was_running:
            self.tabs.setCurrentWidget(self.job)
        self._was_running = self.trainer.is_running
