"""The parts that serve the Folder tab."""

from qtpy.QtCore import QObject

from napari_retina.gui.study.folder import Folder
from napari_retina.gui.study.lookahead import Lookahead
from napari_retina.gui.study.walker import Walker
from napari_retina.gui.workspace.live_prediction import LivePrediction


class Study(QObject):
    def __init__(self, prediction: LivePrediction) -> None:
        super().__init__()
        self.workspace = prediction.workspace
        self.folder = Folder(self.workspace)
        self.walker = Walker(self.folder)
        self.lookahead = Lookahead(self.walker, prediction)
        prediction.ended.connect(self._note_results)
        prediction.arrived.connect(self._on_segmented)

    def _note_results(self) -> None:
        if self.workspace.current:
            self.folder.follow(self.workspace.current)

    def _on_segmented(self, was_asked_for: bool) -> None:
        document = self.workspace.current
        if document and not was_asked_for and document.annotation.labels is None:
            self.walker.advise()
