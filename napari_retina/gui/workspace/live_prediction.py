"""The prediction of the current photograph, which follows the model in use."""

from functools import partial

from qtpy.QtCore import QObject, Signal

from napari_retina.analysis.analysis import Analysis
from napari_retina.errors import RetinaError, naming
from napari_retina.gui.workspace.document import Document
from napari_retina.gui.workspace.responsiveness import load_models
from napari_retina.gui.workspace.workspace import Workspace
from napari_retina.progress import Progress


class LivePrediction(QObject):
    """A project's photographs are segmented unasked, and others once the user has asked."""

    arrived = Signal(bool)  # It says whether the user asked for this one.

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.task = workspace.new_task()
        self.recalling = (
            workspace.new_task()
        )  # This only looks in the cache, and shows no progress.
        self._has_had_one = False
        self._tried: object = None  # What failed or was cancelled is not tried again unasked.
        workspace.switched.connect(self._on_switched)
        workspace.changed.connect(self._keep_fresh)

    def ask(self) -> None:
        self._start(self.workspace.require_document(), may_compute=True, is_asked=True)

    def _on_switched(self) -> None:
        self._has_had_one, self._tried = False, None
        self._keep_fresh()

    def _keep_fresh(self) -> None:
        document = self.workspace.current
        if document is None:
            return
        if document.prediction is not None:
            self._has_had_one, self._tried = True, None
            return
        if self._tried != self._attempt(document):
            self._start(document, self._is_wanted(document), is_asked=False)

    def _is_wanted(self, document: Document) -> bool:
        source = document.decisions.label_source
        began_as_a_prediction = bool(source and source.models)
        is_wanted = bool(document.lookup.project) or self._has_had_one or began_as_a_prediction
        return is_wanted and document.decisions.verdict != "ungradable"

    def _attempt(self, document: Document) -> object:
        return document.analysis.segmentation, self._is_wanted(document)

    def _start(self, document: Document, may_compute: bool, is_asked: bool) -> None:
        self._tried = self._attempt(document)
        name, is_needed = document.layers.image.name, is_asked or not document.has_labels
        work = partial(_predict, document.analysis, name, may_compute, is_needed)
        task = self.task if may_compute else self.recalling
        task.start(work, partial(self._arrive, document, is_asked))

    def _arrive(self, document: Document, is_asked: bool, has_arrived: bool) -> None:
        if not has_arrived:
            return
        had_labels = document.has_labels
        document.refresh()
        if document.prediction is None:
            self._tried = None  # The model's file was replaced meanwhile.
            self._keep_fresh()
            return
        if is_asked or not had_labels:
            self.workspace.show_labels()
        self.arrived.emit(is_asked)


def _predict(
    analysis: Analysis, name: str, may_compute: bool, is_needed: bool, progress: Progress
) -> bool:
    """Labels that a person made need no prediction, so a failure to make one is not shown."""
    try:
        if analysis.recall("prediction") is None:
            if not may_compute:
                return False
            load_models(analysis.segmentation)
        with naming(name):
            analysis.result("prediction", progress)
            analysis.result("doubt")
    except RetinaError:
        if is_needed and may_compute:
            raise
        return False
    return True
