"""The prediction and the grade of the current photograph, which follow the model in use."""

from contextlib import suppress
from functools import partial

from qtpy.QtCore import QObject, Signal

from napari_retina.analysis.analysis import Analysis
from napari_retina.errors import RetinaError, naming
from napari_retina.gui.workspace.document import Document
from napari_retina.gui.workspace.responsiveness import exempt_from_collection, load_models
from napari_retina.gui.workspace.workspace import Workspace
from napari_retina.progress import Progress


class LivePrediction(QObject):
    """A project's photographs are segmented unasked, and others once the user has asked."""

    arrived = Signal(bool)  # It says whether the user asked for this one.
    ended = Signal()  # An attempt has ended, well or not, and the grade may be known now.

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.task = workspace.new_task()
        self.recalling = workspace.new_task()  # This segments nothing, and shows no progress.
        self.was_refused = False
        self._is_wanted_here = False
        self._tried: object = None  # What failed or was cancelled is not tried again unasked.
        self.task.failed.connect(self._on_failed)
        workspace.switched.connect(self._on_switched)
        workspace.changed.connect(self._keep_fresh)

    def ask(self) -> None:
        self._start(self.workspace.require_document(), may_segment=True, is_asked=True)

    def _on_switched(self) -> None:
        self._is_wanted_here, self.was_refused, self._tried = False, False, None
        self._keep_fresh()

    def _keep_fresh(self) -> None:
        document = self.workspace.current
        if document is None:
            return
        if document.prediction is not None and document.analysis.peek("quality"):
            self._is_wanted_here, self._tried = True, None
        elif self._tried != self._attempt(document):
            self._start(document, self._is_wanted(document), is_asked=False)

    def _is_wanted(self, document: Document) -> bool:
        source = document.decisions.label_source
        began_as_a_prediction = bool(source and source.models)
        is_wanted = bool(document.lookup.project) or self._is_wanted_here or began_as_a_prediction
        is_wanted = is_wanted or document.decisions.use_anyway
        return is_wanted and document.decisions.verdict != "ungradable"

    def _attempt(self, document: Document) -> object:
        return document.analysis.segmentation, self._is_wanted(document), document.has_labels

    def _start(self, document: Document, may_segment: bool, is_asked: bool) -> None:
        self._tried, self.was_refused = self._attempt(document), False
        name, analysis = document.layers.image.name, document.analysis
        if may_segment:
            # Labels that a person made need no prediction, so failing to make one is no error.
            work = partial(_predict, analysis, name, is_asked or not document.has_labels)
        else:
            work = partial(_recall, analysis, document.has_labels)
        task = self.task if may_segment else self.recalling
        task.start(work, partial(self._arrive, document, is_asked))

    def _arrive(self, document: Document, is_asked: bool, has_arrived: bool) -> None:
        had_labels = document.has_labels
        document.refresh()
        self.ended.emit()
        if has_arrived and document.prediction is None:
            self._tried = None  # The settings have changed meanwhile.
            self._keep_fresh()
        elif has_arrived:
            if is_asked or not had_labels:
                self.workspace.show_labels()
            self.arrived.emit(is_asked)

    def _on_failed(self) -> None:
        self.was_refused = True
        self.ended.emit()


def _predict(analysis: Analysis, name: str, is_needed: bool, progress: Progress) -> bool:
    try:
        if analysis.recall("prediction") is None:
            load_models(analysis.segmentation)
        with naming(name):
            analysis.result("quality")
            analysis.result("prediction", progress)
            analysis.result("doubt")
    except RetinaError:
        if is_needed:
            raise
        return False
    return True


def _recall(analysis: Analysis, has_labels: bool, progress: Progress) -> bool:
    """A photograph that nobody has segmented or labelled is not graded, as that loads torch."""
    with suppress(RetinaError):
        is_there = analysis.recall("prediction") is not None
        if is_there or has_labels:
            analysis.result("quality")
            exempt_from_collection("torch")
        return is_there
    return False
