"""Model, device and the Segment button."""

from pathlib import Path

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QLabel, QVBoxLayout, QWidget

from napari_retina.gui.app import App
from napari_retina.gui.files import ask_for_file
from napari_retina.gui.panels import widgets
from napari_retina.models.card import read_card
from napari_retina.models.catalog import SHIPPED_MODELS

DEVICES = ("auto", "cpu", "cuda", "mps")


class SegmentControls(QWidget):
    def __init__(self, app: App) -> None:
        super().__init__()
        self.app, segmenter = app, app.segmenter
        self.model = widgets.combo_box("model")
        self.model.activated.connect(self._choose_model)
        self.device = widgets.combo_box("device")
        self.device.addItems(DEVICES)
        self.device.setCurrentText(segmenter.device)
        self.device.setToolTip("auto picks CUDA, then MPS, then the CPU.")
        self.device.currentTextChanged.connect(lambda name: setattr(segmenter, "device", name))

        self.segment = widgets.action_button(app, "segment")
        self.running = widgets.LaneProgress(segmenter.lane, segmenter.cancel)

        self.keep, self.replace = widgets.button("Keep mine"), widgets.button("Replace them")
        self.keep.clicked.connect(segmenter.decline_offer)
        self.replace.clicked.connect(segmenter.accept_offer)
        question = widgets.text("You have corrected these labels. Replace them with the new ones?")
        self.offer = widgets.column(question, widgets.row(self.keep, self.replace))

        choices = widgets.row(QLabel("Model"), self.model, QLabel("on"), self.device)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(widgets.column(choices, self.segment, self.running, self.offer))

        for signal in (
            segmenter.lane.busy_changed,
            segmenter.offer_changed,
            app.workspace.switched,
        ):
            signal.connect(self._refresh)
        self._list_models()
        self._refresh()

    def _refresh(self) -> None:
        segmenter = self.app.segmenter
        self.segment.setVisible(not segmenter.lane.busy)
        self.offer.setVisible(segmenter.offer is not None)

    def _list_models(self) -> None:
        chosen = self.app.segmenter.model
        self.model.clear()
        for index, (name, summary) in enumerate(SHIPPED_MODELS.items()):
            self.model.addItem(name, name)
            self.model.setItemData(index, summary, Qt.ItemDataRole.ToolTipRole)
        if chosen not in SHIPPED_MODELS:
            self.model.addItem(Path(chosen).name, chosen)
        self.model.addItem("From a file…")
        self.model.setCurrentIndex(self.model.findData(chosen))

    def _choose_model(self) -> None:
        workspace = self.app.workspace
        if chosen := self.model.currentData():
            self.app.segmenter.model = chosen
        elif path := ask_for_file(workspace, "Open a model", "Models (*.safetensors);;All (*)"):
            with workspace.reporting():
                read_card(path)
                self.app.segmenter.model = str(path)
        self._list_models()
