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
        prediction.arrived.connect(self._on_segmented)

    def _on_segmented(self, was_asked_for: bool) -> None:
        document = self.workspace.current
        if document and document is self.walker.document:
            self.folder.follow(document)
            if not was_asked_for and document.annotation.labels is None:
                self.walker.advise()
