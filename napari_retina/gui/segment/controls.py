"""Model, device and the Segment button."""

from functools import partial

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QCheckBox, QLabel, QVBoxLayout, QWidget

from napari_retina.gui.segment.probabilities import ProbabilityLayers
from napari_retina.gui.segment.segmenter import Segmenter
from napari_retina.gui.workspace import widgets
from napari_retina.gui.workspace.actions import Actions
from napari_retina.gui.workspace.dialogs import MODEL_FILTER, ask_for_file
from napari_retina.gui.workspace.model_choice import ModelChoice
from napari_retina.gui.workspace.settings import DEVICES
from napari_retina.models.catalog import SHIPPED_MODELS


class SegmentControls(QWidget):
    def __init__(self, segmenter: Segmenter, models: ModelChoice, actions: Actions) -> None:
        super().__init__()
        self.segmenter, self.models, self.workspace = segmenter, models, segmenter.workspace
        settings = self.workspace.settings
        self.model = widgets.combo_box("model")
        self.model.activated.connect(self._choose_model)
        self.device = widgets.combo_box("device")
        self.device.addItems(DEVICES)
        self.device.setCurrentText(settings.device)
        self.device.setToolTip("auto picks CUDA, then MPS, then the CPU.")
        self.device.currentTextChanged.connect(partial(setattr, settings, "device"))

        segment = widgets.action_button(actions, "segment")
        segment.setSizePolicy(self.model.sizePolicy())
        self.best = widgets.check_box("Best quality", settings.flips)
        self.best.setToolTip("Average four mirror images: a little better, and slower.")
        self.best.toggled.connect(partial(setattr, settings, "flips"))
        self.starting = widgets.row(segment, self.best)
        running = widgets.TaskProgress(segmenter.task, segmenter.cancel)

        keep = widgets.reporting_button(self.workspace, "Keep mine", segmenter.decline_offer)
        replace = widgets.reporting_button(self.workspace, "Replace them", segmenter.accept_offer)
        question = widgets.text("You have corrected these labels. Replace them with the new ones?")
        self.offer = widgets.column(question, widgets.row(keep, replace))

        choices = widgets.row(QLabel("Model"), self.model, QLabel("on"), self.device)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(widgets.column(choices, self.starting, running, self.offer))

        segmenter.task.busy_changed.connect(self._refresh)
        segmenter.offer_changed.connect(self._refresh)
        models.listed.connect(self._list_models)
        self._list_models()
        self._refresh()

    def _refresh(self) -> None:
        self.starting.setVisible(not self.segmenter.task.busy)
        self.offer.setVisible(self.segmenter.is_offering)

    def _list_models(self) -> None:
        widgets.list_choices(self.model, self.models.titles(), self.models.in_use)
        for index, summary in enumerate(SHIPPED_MODELS.values()):
            self.model.setItemData(index, summary, Qt.ItemDataRole.ToolTipRole)
        self.model.addItem("From a file…")

    def _choose_model(self) -> None:
        with self.workspace.reporting():
            chosen = self.model.currentData()
            if chosen is None:
                path = ask_for_file(self.workspace, "Open a model", MODEL_FILTER)
                chosen = self.models.keep(path) if path else None
            if chosen:
                self.models.choose(chosen)
        self._list_models()


def probabilities_box(layers: ProbabilityLayers) -> QCheckBox:
    box = widgets.check_box("Probabilities", layers.are_wanted)
    box.toggled.connect(layers.show)
    return box
