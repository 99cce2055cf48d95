"""Segmenting the current photograph, without ever replacing corrections unasked."""

import time

from napari.layers import Image
from qtpy.QtCore import QObject, Signal

from napari_retina.errors import naming
from napari_retina.gui.lane import Progress
from napari_retina.gui.palettes import STRUCTURE_COLOURS, fading_colormap
from napari_retina.gui.workspace import Workspace
from napari_retina.models.catalog import DEFAULT_MODEL
from napari_retina.models.prediction import Prediction


class Segmenter(QObject):
    offer_changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.model = DEFAULT_MODEL
        self.device = "auto"
        self.shows_probabilities = False
        self.offer: Prediction | None = None  # waits for the user's word, as there are corrections
        self.lane = workspace.new_lane()
        workspace.switched.connect(self._on_switched)

    def segment(self) -> None:
        document = self.workspace.require_document()
        name, photograph = document.layer.name, document.photograph
        model, device, started = self.model, self.device, time.monotonic()

        def run(progress: Progress) -> Prediction:
            from napari_retina.models.predict import predict, resolve_models  # imports torch

            models = resolve_models(model, device)
            with naming(name):
                return predict(photograph, models, progress=progress)

        def arrived(prediction: Prediction) -> None:
            self.workspace.say(f"Segmented in {time.monotonic() - started:.1f} s.")
            if self.workspace.require_document().work.corrections is None:
                self._use(prediction)
            else:
                self._set_offer(prediction)

        self._set_offer(None)
        self.workspace.say("Segmenting…")
        self.lane.start(run, arrived)

    def cancel(self) -> None:
        self.lane.cancel()
        self.workspace.say("Cancelled.")

    def accept_offer(self) -> None:
        if self.offer is not None:
            self.workspace.flush()  # the corrections reach the disk, and are then set aside there
            self._use(self.offer)
            self.workspace.flush()
            self.workspace.say("Replaced. Ctrl+Z brings your corrections back.")

    def decline_offer(self) -> None:
        self._set_offer(None)
        self.workspace.say("Your corrections are kept.")

    def show_probabilities(self, shown: bool) -> None:
        self.shows_probabilities = shown
        document = self.workspace.current
        prediction = document.work.prediction if document else None
        for structure, colour in STRUCTURE_COLOURS.items():
            name = f"{structure} probability"
            if not (shown and document and prediction and structure in prediction.maps):
                self.workspace.remove_derived(name)
                continue
            layer = Image(
                prediction.maps[structure],
                name=name,
                colormap=fading_colormap(colour),
                contrast_limits=(0, 1),
                **document.placement_of(prediction.frame),
            )
            self.workspace.show_derived(layer, "below labels")

    def _use(self, prediction: Prediction) -> None:
        self._set_offer(None)
        self.workspace.require_document().use_prediction(prediction)
        self.workspace.show_labels()
        self.show_probabilities(self.shows_probabilities)

    def _set_offer(self, prediction: Prediction | None) -> None:
        self.offer = prediction
        self.offer_changed.emit()

    def _on_switched(self) -> None:
        self._set_offer(None)
        self.show_probabilities(self.shows_probabilities)
