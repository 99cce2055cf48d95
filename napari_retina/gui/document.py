"""One photograph in the viewer, with its labels and the layers made from it."""

from dataclasses import replace
from typing import Any

import numpy as np
from napari.layers import Image, Labels, Layer
from qtpy.QtCore import QObject, QTimer, Signal

from napari_retina.editing.edit import Edit
from napari_retina.gui.palettes import STANDARD, label_colormap
from napari_retina.imaging.frame import Frame
from napari_retina.models.prediction import Prediction
from napari_retina.store.entry import Entry, Work
from napari_retina.vessels.classes import CLASS_NAMES, UNKNOWN, check_labels

DERIVED = "napari_retina_derived"  # metadata key of the layers that we make
LABEL_OPACITY = 0.7


class Document(QObject):
    """napari paints into the labels layer's array; `work` is the latest snapshot of it."""

    changed = Signal()

    def __init__(self, layer: Image, photograph: np.ndarray, entry: Entry, work: Work) -> None:
        super().__init__()
        self.layer = layer
        self.photograph = photograph
        self.entry = entry
        self.work = work
        self.derived: dict[str, Layer] = {}
        self._blank = np.zeros(photograph.shape[:2], np.uint8)
        # A layer of its own, so that undo cannot reach into another photograph.
        self.labels_layer = Labels(
            self.labels.copy(),
            name=f"{layer.name} labels",
            colormap=label_colormap(STANDARD),
            features={"class": CLASS_NAMES},
            opacity=LABEL_OPACITY,
            **self.placement(),
        )
        self.labels_layer.brush_size = max(2, round(max(self._blank.shape) / 200))
        self.labels_layer.events.paint.connect(self._sync_soon)
        self.labels_layer.events.set_data.connect(self._sync_soon)  # undo, if it is visible
        self.labels_layer.events.selected_label.connect(self._keep_to_classes)

    @property
    def labels(self) -> np.ndarray:
        """As of the last `sync`. The array is never written to."""
        return self._blank if self.work.labels is None else self.work.labels

    @property
    def layers(self) -> list[Layer]:
        return [self.layer, *self.derived.values(), self.labels_layer]

    def placement(
        self, first_pixel: np.ndarray | float = 0, pixel_size: np.ndarray | float = 1
    ) -> dict[str, Any]:
        """Layer arguments that line an array up, given its grid in the photograph's pixels."""
        native = first_pixel + pixel_size * np.array([(0, 0), (1, 0), (0, 1)])
        origin, down, across = (np.array(self.layer.data_to_world(point)) for point in native)
        affine = np.eye(3)
        affine[:2] = np.column_stack([down - origin, across - origin, origin])
        return {"affine": affine, "units": self.layer.units, "metadata": {DERIVED: True}}

    def placement_of(self, frame: Frame) -> dict[str, Any]:
        return self.placement(frame.origin, frame.pixel_size) | {"interpolation2d": "linear"}

    def apply(self, edit: Edit) -> None:
        """One undo step, in the history of napari's brush."""
        self.labels_layer.data_setitem((edit.rows, edit.cols), edit.values)
        self.sync()

    def sync(self) -> None:
        """Take a snapshot if the layer differs. Undo sends no event, so only comparing can tell."""
        painted = np.asarray(self.labels_layer.data)
        if np.array_equal(painted, self.labels):
            return
        labels = check_labels(painted, self._blank.shape).copy()
        prediction = self.work.prediction
        untouched = np.array_equal(labels, prediction.labels if prediction else self._blank)
        self.update(corrections=None if untouched else labels)

    def update(self, **parts: Any) -> None:
        self.work = replace(self.work, **parts)
        self.changed.emit()

    def note_down(self, **facts: Any) -> None:
        self.update(record=self.work.record.model_copy(update=facts))

    def use_prediction(self, prediction: Prediction) -> None:
        """Show a prediction in place of the labels. If there were any, that is one undo step."""
        layer = self.labels_layer
        if self.work.labels is None:
            layer.editable = False  # clears the history, which knows only the blank array
            layer.data = prediction.labels.copy()
            layer.editable = True
        else:
            differing = np.nonzero(layer.data != prediction.labels)
            layer.data_setitem(differing, prediction.labels[differing])
        record = self.work.record.model_copy(update={"models": prediction.models})
        self.update(record=record, prediction=prediction, corrections=None)

    def _sync_soon(self) -> None:
        QTimer.singleShot(0, self.sync)  # the event comes before the pixels change

    def _keep_to_classes(self) -> None:
        if self.labels_layer.selected_label > UNKNOWN:
            self.labels_layer.selected_label = UNKNOWN
