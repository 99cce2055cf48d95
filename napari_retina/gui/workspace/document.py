"""One photograph in the viewer: its analysis, its layers, and the one way to change a decision."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import cv2
import numpy as np
from napari.layers import Image
from qtpy.QtCore import QObject, QTimer, Signal

from napari_retina.analysis.analysis import SETTINGS, Analysis
from napari_retina.analysis.decisions import Annotation, Decisions, PackedLabels
from napari_retina.analysis.history import History
from napari_retina.editing.edit import Edit
from napari_retina.errors import RetinaError
from napari_retina.gui.workspace.layers import Layers
from napari_retina.gui.workspace.napari_internals import load_afresh
from napari_retina.gui.workspace.settings import Settings
from napari_retina.models.prediction import Prediction
from napari_retina.project.autosave import Autosaver, Claim
from napari_retina.project.lookup import Lookup
from napari_retina.project.results import analysis_of
from napari_retina.vessels.classes import UNKNOWN, check_labels
from napari_retina.vessels.landmarks import Landmarks

LONGEST_PAUSE = 30  # This many seconds without mouse or keys still count as working.


class Document(QObject):
    """napari paints into the labels layer's array, and `sync` takes a snapshot of that."""

    changed = Signal(bool)  # It says whether the labels on show, or their prediction, are other.

    def __init__(
        self,
        saver: Autosaver,
        claim: Claim,
        analysis: Analysis,
        settings: Settings,
        history: History,
        image: Image,
        earlier: Layers | None,
    ) -> None:
        super().__init__()
        self.claim, self.analysis, self.history = claim, analysis, history
        self.photograph = analysis.photograph.pixels
        self.prediction = self._fresh_prediction()
        self._saver, self._settings = saver, settings
        self._blank = np.zeros(self.photograph.shape[:2], np.uint8)
        self._is_open, self._has_changed, self._is_writing_layer = True, False, False
        self._stroke_is_open, self._stroke_has_ended = False, False
        self._new_seconds, self._last_active = 0.0, time.monotonic()

        self.layers = Layers(image, self.labels, earlier)
        events = self.layers.labels.events
        events.paint.connect(self._on_paint)
        events.data.connect(self._on_paint)
        events.selected_label.connect(self._keep_to_classes)

    @property
    def lookup(self) -> Lookup:
        return self.claim.lookup

    @property
    def annotation(self) -> Annotation:
        return self.claim.latest

    @property
    def decisions(self) -> Decisions:
        return self.annotation.decisions

    @property
    def has_labels(self) -> bool:
        return self.annotation.labels is not None or self.prediction is not None

    @property
    def labels(self) -> np.ndarray:
        """The labels as of the last `sync`. The array is never written to."""
        if self.annotation.labels is not None:
            return self.annotation.labels.array
        return self._blank if self.prediction is None else self.prediction.labels

    @property
    def landmarks(self) -> Landmarks | None:
        """None while they are still being looked for."""
        return self.analysis.result("landmarks") if self.analysis.peek("survey") else None

    def decide(
        self,
        change: Callable[[Annotation], Annotation],
        gives_up_labels: bool = False,
        continues: bool = False,
    ) -> None:
        """Make a change as one undo step, or as more of the last one if it `continues` that."""
        self.sync()
        self._stroke_is_open = False
        replaced = self.annotation.labels if gives_up_labels else None
        self._record(change(self.annotation), continues, replaced)

    def apply(self, edit: Edit) -> None:
        """Change the labels as of the last `sync`. During a stroke, that joins its undo step."""
        self.layers.labels.data_setitem((edit.rows, edit.cols), edit.values)
        self.sync()

    def settle(self) -> None:
        """Say that what is on show counts, in place of any other stored version."""
        self.sync()
        if self.lookup.condition == "changed":
            self.decide(lambda annotation: annotation.deciding(is_a_new_photograph=True))
            return
        self._saver.give_up_other_versions(self.claim)
        self._adopt(self.annotation.deciding(edits=self.decisions.edits + 1))

    def undo(self) -> bool:
        """Return whether there was anything to undo."""
        return self._travel(self.history.undo)

    def redo(self) -> bool:
        return self._travel(self.history.redo)

    def sync(self) -> None:
        """Take a snapshot if the layer differs. Some changes send no event, so it compares."""
        if not self._is_open:
            return
        continues, has_ended = self._stroke_is_open, self._stroke_has_ended
        self._stroke_has_ended = False
        painted = np.asarray(self.layers.labels.data)
        if _are_equal(painted, self.labels):
            self._stroke_is_open = continues and not has_ended
            return
        labels = check_labels(painted, self._blank.shape).copy()
        self._stroke_is_open = not has_ended
        edited = self.annotation.edited(labels, self.prediction, self._settings.grader)
        self._record(edited, continues, is_on_layer=True)

    def refresh(self) -> None:
        """Take up new settings, or a prediction that has been made."""
        self.sync()
        shown, prediction, earlier = self.labels, self.prediction, self.analysis
        self._renew_analysis()
        if self.labels is not shown:
            self._is_writing_layer = True
            load_afresh(self.layers.labels, self.labels)
            self._is_writing_layer = False
        has_other_settings = any(self.analysis.result(n) != earlier.result(n) for n in SETTINGS)
        if self.prediction is not prediction or has_other_settings:
            self.changed.emit(self.prediction is not prediction)

    def note_activity(self) -> None:
        now = time.monotonic()
        if now - self._last_active < LONGEST_PAUSE:
            self._new_seconds += now - self._last_active
        self._last_active = now

    def close(self) -> None:
        """Take the last snapshot, and let go of the layer and of the claim."""
        try:
            self.sync()
            if self._has_changed:  # Merely looking at a photograph writes nothing.
                self._saver.save(self.claim, self._with_time_spent(self.annotation))
        finally:
            self._is_open = False
            self.history.end_step()
            self.layers.labels.events.disconnect(self)
            self._saver.close(self.claim)

    def _record(
        self,
        annotation: Annotation,
        continues: bool,
        replaced: PackedLabels | None = None,
        is_on_layer: bool = False,
    ) -> None:
        before = self.annotation
        if self._is_only_the_prediction(annotation):
            annotation = annotation.without_labels()
        if annotation == before:
            return
        if replaced or (is_on_layer and not continues):
            annotation = annotation.deciding(edits=before.decisions.edits + 1)
        self.history.record(before, annotation, continues)
        self._adopt(annotation, replaced, is_on_layer)

    def _is_only_the_prediction(self, annotation: Annotation) -> bool:
        """Such labels are not kept, so that they go on following the model in use."""
        source, prediction = annotation.decisions.label_source, self.prediction
        if annotation.decisions.verdict or not (source and annotation.labels):
            return False
        if prediction is None:
            return source.origin == "painted" and not annotation.labels.array.any()
        is_from_it = source.origin == "predicted" and source.models == prediction.models
        return is_from_it and _are_equal(annotation.labels.array, prediction.labels)

    def _travel(self, step: Callable[[Annotation], Annotation | None]) -> bool:
        self.sync()
        self._stroke_is_open = False
        reached = step(self.annotation)
        if reached is not None:
            self._adopt(reached)
        return reached is not None

    def _adopt(
        self,
        annotation: Annotation,
        replaced: PackedLabels | None = None,
        is_on_layer: bool = False,
    ) -> None:
        shown, prediction = self.labels, self.prediction
        self._has_changed = True
        self._saver.save(self.claim, self._with_time_spent(annotation), replaced)
        self._renew_analysis()
        is_other = self.labels is not shown
        if is_other and not (is_on_layer and self.annotation.labels):
            self._write_layer()
        self.changed.emit(is_other or self.prediction is not prediction)

    def _renew_analysis(self) -> None:
        analysis = replace(self.analysis, annotation=self.annotation)
        with suppress(RetinaError):  # A settings file has been damaged; the last reading stands.
            analysis = analysis_of(self.lookup, self._settings.options()).continuing(analysis)
        self.analysis = analysis
        self.prediction = self._fresh_prediction()

    def _fresh_prediction(self) -> Prediction | None:
        with suppress(RetinaError):  # The model's file is gone, which segmenting will say.
            return self.analysis.peek("prediction")
        return None

    def _write_layer(self) -> None:
        layer, labels = self.layers.labels, self.labels
        differing = np.unravel_index(np.flatnonzero(layer.data != labels), labels.shape)
        self._is_writing_layer = True
        layer.data_setitem(differing, labels[differing])
        self._is_writing_layer = False

    def _with_time_spent(self, annotation: Annotation) -> Annotation:
        seconds = round(annotation.decisions.active_seconds + self._new_seconds, 1)
        self._new_seconds = 0
        return annotation.deciding(active_seconds=seconds)

    def _on_paint(self) -> None:
        """napari sends this at the end of a stroke, or just before any other change."""
        if not self._is_writing_layer:
            self._stroke_has_ended = True
            self.note_activity()
            QTimer.singleShot(0, self._sync_quietly)

    def _sync_quietly(self) -> None:
        with suppress(RetinaError):  # The workspace's own syncing reports it.
            self.sync()

    def _keep_to_classes(self) -> None:
        if self.layers.labels.selected_label > UNKNOWN:
            self.layers.labels.selected_label = UNKNOWN


def _are_equal(first: np.ndarray, second: np.ndarray) -> bool:
    """OpenCV is three times as fast here, and every click compares several times."""
    if first.shape != second.shape or first.dtype != second.dtype:
        return np.array_equal(first, second)
    return cv2.norm(first, second, cv2.NORM_INF) == 0
