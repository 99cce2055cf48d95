"""Segmenting the current photograph on request, without ever replacing corrections unasked."""

import time

from qtpy.QtCore import QObject, Signal

from napari_retina.analysis.decisions import Annotation
from napari_retina.gui.workspace.live_prediction import LivePrediction
from napari_retina.gui.workspace.workspace import Workspace

NEXT_STEP = "N goes to the first doubtful place; S and a click swap a vessel's type."


class Segmenter(QObject):
    offer_changed = Signal()

    def __init__(self, workspace: Workspace, prediction: LivePrediction) -> None:
        super().__init__()
        self.workspace, self._prediction, self.task = workspace, prediction, prediction.task
        self.is_offering = False  # A prediction waits for the user's word, as they have labels.
        self._started = 0.0
        prediction.arrived.connect(self._on_arrived)
        workspace.switched.connect(self._withdraw_offer)

    def segment(self) -> None:
        self._prediction.ask()
        self._withdraw_offer()
        self._started = time.monotonic()
        self.workspace.say("Segmenting…")

    def cancel(self) -> None:
        self.task.cancel()
        self.workspace.say("Cancelled.")

    def accept_offer(self) -> None:
        self._withdraw_offer()
        self.workspace.require_document().decide(Annotation.without_labels, gives_up_labels=True)
        self.workspace.show_labels()
        self.workspace.say("Replaced. Ctrl+Z brings your corrections back.")

    def decline_offer(self) -> None:
        self._withdraw_offer()
        self.workspace.say("Your corrections are kept.")

    def _on_arrived(self, was_asked_for: bool) -> None:
        document = self.workspace.current
        if was_asked_for and document:
            self.workspace.say(
                f"Segmented in {time.monotonic() - self._started:.1f} s. {NEXT_STEP}"
            )
            self.is_offering = document.annotation.labels is not None
            self.offer_changed.emit()

    def _withdraw_offer(self) -> None:
        self.is_offering = False
        self.offer_changed.emit()
