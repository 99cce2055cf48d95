"""Another grader's labels, shown against ours as a layer."""

from functools import partial
from pathlib import Path

import numpy as np
from qtpy.QtCore import QObject, Signal

from napari_retina.batch.report import Report
from napari_retina.errors import RetinaError, naming
from napari_retina.gui.exchange.exchange import Exchange
from napari_retina.gui.workspace.live_scene import LiveScene
from napari_retina.inspection.mistakes import mistake_map
from napari_retina.progress import Progress
from napari_retina.project.second_reader import (
    Readings,
    agreement_of,
    compare_readers,
    second_readings,
)
from napari_retina.vessels.classes import check_labels
from napari_retina.vessels.scores import Scores

LAYER_NAME = "disagreements"
MEANINGS = ("agreed", "only theirs", "only ours", "other type")


class SecondReader(QObject):
    loaded = Signal(object)  # It carries their labels for the current photograph, or None.
    agreement_changed = Signal(dict)

    def __init__(self, exchange: Exchange, live: LiveScene) -> None:
        super().__init__()
        self.exchange, self.workspace = exchange, exchange.workspace
        self.task = self.workspace.new_task()
        self._readings: Readings = {}
        self._agreement: dict[str, Scores] = {}
        self._theirs: np.ndarray | None = None
        self.workspace.project_changed.connect(self.forget)
        self.workspace.switched.connect(self._load)
        live.rebuilt.connect(self._compare)

    def compare_with(self, other: Path) -> None:
        project, coding = self.workspace.require_project(), self.exchange.coding
        options = self.workspace.settings.options()
        self.workspace.require_saved()

        def run(progress: Progress) -> tuple[Readings, dict[str, Scores], Report]:
            readings = second_readings(project, other, coding)
            if not readings:
                raise RetinaError("the other grader has labelled none of these photographs")
            agreement, report = compare_readers(project, readings, progress, options)
            return readings, agreement, report

        def finish(result: tuple[Readings, dict[str, Scores], Report]) -> None:
            if project == self.workspace.project:
                self._readings, self._agreement, report = result
                self.exchange.summarise("compared", report)
                self.agreement_changed.emit(self._agreement)
                self._load()

        self.exchange.task.start(run, finish)

    def forget(self) -> None:
        self._readings, self._agreement = {}, {}
        self.task.cancel()
        self._use(None)
        self.workspace.canvas.remove_derived(self.workspace.current, LAYER_NAME)
        self.agreement_changed.emit({})

    def _load(self) -> None:
        self._theirs, document = None, self.workspace.current
        name = self.workspace.name_in_project(document.lookup) if document else None
        if document and name in self._readings:
            read, shape = self._readings[name], document.labels.shape

            def load(_: Progress) -> np.ndarray:
                with naming("the second reader"):
                    return check_labels(read(), shape)

            self.task.start(load, self._use)

    def _use(self, theirs: np.ndarray | None) -> None:
        self._theirs = theirs
        self.loaded.emit(theirs)

    def _compare(self) -> None:
        """This runs whenever the scene is fresh, so that the layer follows the edits."""
        theirs, document = self._theirs, self.workspace.current
        if theirs is not None and document is not None:
            ours, name = document.labels, self.workspace.name_in_project(document.lookup)
            self.task.start(
                lambda _: (mistake_map(ours, theirs), agreement_of(ours, theirs)),
                partial(self._show, name or ""),
            )

    def _show(self, name: str, result: tuple[np.ndarray, Scores]) -> None:
        differences, self._agreement[name] = result
        document = self.workspace.require_document()
        layer = document.layers.difference_layer(LAYER_NAME, differences, MEANINGS)
        self.workspace.canvas.show_derived(document, layer, "above labels")
        self.agreement_changed.emit(self._agreement)
