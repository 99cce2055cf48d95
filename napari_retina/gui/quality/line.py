"""The line that gives the photograph's grade, with the way to use a refused one anyway."""

from qtpy.QtWidgets import QHBoxLayout, QWidget

from napari_retina.gui.workspace import widgets
from napari_retina.gui.workspace.live_prediction import LivePrediction

COLOURS = {"good": "", "usable": "color: #e8c060", "reject": "color: #ff8080"}


class QualityLine(QWidget):
    def __init__(self, prediction: LivePrediction) -> None:
        super().__init__()
        self.workspace, self.prediction = prediction.workspace, prediction
        self.text = widgets.text()
        self.anyway = widgets.check_box("Use anyway", False)
        self.anyway.setToolTip("Segment and measure this photograph, whatever the checks say.")
        self.anyway.clicked.connect(self._decide)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.text, stretch=1)
        layout.addWidget(self.anyway)
        for signal in (self.workspace.switched, self.workspace.changed, prediction.ended):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        document = self.workspace.current
        quality = document.analysis.peek("quality") if document else None
        if quality is None:
            self.text.setText("")
        else:
            cause = f": {quality.cause}" if quality.cause else ""
            self.text.setText(f"Quality {quality.grade} ({quality.score:.2f}){cause}")
            self.text.setStyleSheet(COLOURS[quality.grade])
        is_overruled = bool(document and document.decisions.use_anyway)
        is_rejected = quality is not None and quality.grade == "reject"
        self.anyway.setChecked(is_overruled)
        self.anyway.setVisible(is_overruled or is_rejected or self.prediction.was_refused)

    def _decide(self, wanted: bool) -> None:
        with self.workspace.reporting():
            document = self.workspace.require_document()
            document.decide(lambda annotation: annotation.deciding(use_anyway=wanted))
