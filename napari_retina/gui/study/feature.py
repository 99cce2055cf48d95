"""The parts that serve the Folder tab and the Study dock."""

from qtpy.QtCore import QObject

from napari_retina.gui.study.docking import DockBelow
from napari_retina.gui.study.folder import Folder
from napari_retina.gui.study.graders import Graders
from napari_retina.gui.study.lookahead import Lookahead
from napari_retina.gui.study.study_dock import StudyPanel
from napari_retina.gui.study.walker import Walker
from napari_retina.gui.workspace.live_prediction import LivePrediction

DOCK_TITLE, DOCK_HEIGHT = "Study", 320


class Study(QObject):
    def __init__(self, prediction: LivePrediction) -> None:
        super().__init__()
        self.workspace = prediction.workspace
        self.folder = Folder(self.workspace)
        self.walker = Walker(self.folder)
        self.lookahead = Lookahead(self.walker, prediction)
        self.graders = Graders(self.walker)
        self.panel: StudyPanel | None = None
        prediction.ended.connect(self._note_results)
        prediction.arrived.connect(self._on_segmented)

    def show_table(self) -> None:
        """Open the dock below the photograph, or bring it back."""
        self.workspace.require_project()
        if self.panel is None:
            self.panel = StudyPanel(self.graders)
            self._dock = DockBelow(
                self.workspace.canvas.viewer, self.panel, DOCK_TITLE, DOCK_HEIGHT
            )
        self._dock.show()

    def show_graders(self) -> None:
        self.show_table()
        if self.panel:
            self.panel.tabs.setCurrentWidget(self.panel.graders)

    def _note_results(self) -> None:
        if self.workspace.current:
            self.folder.follow(self.workspace.current)

    def _on_segmented(self, was_asked_for: bool) -> None:
        document = self.workspace.current
        if document and not was_asked_for and document.annotation.labels is None:
            self.walker.advise()
