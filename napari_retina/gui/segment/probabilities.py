"""The layers that show the model's probabilities."""

from qtpy.QtCore import QObject

from napari_retina.gui.workspace.workspace import Workspace
from napari_retina.models.prediction import Prediction
from napari_retina.vessels.classes import STRUCTURES


class ProbabilityLayers(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.are_wanted = False
        self._shown: Prediction | None = None
        workspace.labels_changed.connect(self._follow_prediction)
        workspace.switched.connect(self._refresh)

    def show(self, wanted: bool) -> None:
        self.are_wanted = wanted
        self._refresh()

    def _follow_prediction(self) -> None:
        if self.workspace.current and self.workspace.current.prediction is not self._shown:
            self._refresh()

    def _refresh(self) -> None:
        document, canvas = self.workspace.current, self.workspace.canvas
        prediction = self._shown = document.prediction if document else None
        maps = prediction.maps if self.are_wanted and prediction else {}
        for structure in set(STRUCTURES) - set(maps):
            canvas.remove_derived(document, f"{structure} probability")

        def is_still_wanted() -> bool:
            return self.are_wanted and self._shown is prediction

        if document and prediction and maps:
            layers = document.layers.map_layers("probability", maps, prediction.frame)
            canvas.show_soon(document, layers, "below labels", is_still_wanted)
