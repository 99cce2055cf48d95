"""Reading and segmenting a project's coming photographs while the grader works."""

from contextlib import suppress
from functools import partial

from qtpy.QtCore import QObject, QTimer

from napari_retina.analysis.analysis import Analysis
from napari_retina.errors import RetinaError
from napari_retina.gui.study.preparing import Prepared, look_up, prepare
from napari_retina.gui.study.walker import Walker
from napari_retina.gui.workspace.live_prediction import LivePrediction
from napari_retina.gui.workspace.responsiveness import load_models
from napari_retina.progress import Progress
from napari_retina.project.library import Library
from napari_retina.project.project import Project
from napari_retina.project.results import Options

AHEAD = 3
PAUSE_MILLISECONDS = 50  # This lets the window draw a new photograph first.


class Lookahead(QObject):
    def __init__(self, walker: Walker, prediction: LivePrediction) -> None:
        super().__init__()
        self.walker, self.folder, self.workspace = walker, walker.folder, walker.workspace
        self.whole_folder = False
        self.task = self.workspace.new_task(for_the_photograph=False)
        self._current_prediction = prediction.task
        self._tried: set[tuple[str, bool]] = set()  # Each is a name, and whether it was kept ready.
        self._refused: set[str] = set()
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._advance)
        walker.moved.connect(self._start_over)
        self.folder.listed.connect(self._start_over)
        self.workspace.settings_changed.connect(self._start_over)
        self.workspace.quitting.connect(self.stop)
        prediction.task.busy_changed.connect(self._look_soon)

    @property
    def busy(self) -> bool:
        return self.task.busy or self._timer.isActive()

    def segment_whole_folder(self, wanted: bool) -> None:
        self.whole_folder = wanted
        self._look_soon()

    def stop(self) -> None:
        self._timer.stop()
        self.task.cancel()

    def _start_over(self) -> None:
        self._tried.clear()
        self._look_soon()

    def _look_soon(self) -> None:
        self._timer.start(PAUSE_MILLISECONDS)

    def _advance(self) -> None:
        walker, project = self.walker, self.workspace.project
        if project is None or walker.name is None:
            return
        following = self.folder.following(walker.name)
        neighbours = [*following[:1], *following[-1:]]
        kept = [walker.name, *neighbours]
        walker.ready = {name: one for name, one in walker.ready.items() if name in kept}
        if self.task.busy or self._current_prediction.busy or walker.document is None:
            return

        options, wanted_key = self.workspace.settings.options(), ""
        with suppress(RetinaError):  # The photograph on show has reported it.
            wanted_key = options.segmentation([project]).key
        coming = [*following[:AHEAD], *(self.folder.rows if self.whole_folder else ())]
        for name in [*following[:AHEAD], *neighbours, *coming]:
            row, is_kept = self.folder.rows[name], name in neighbours
            if row.problem or name == walker.name or (name, is_kept) in self._tried:
                continue
            is_refused = row.quality.startswith("reject") and name in self._refused
            is_due = row.segmented_with != wanted_key and row.state != "ungradable"
            segments = bool(wanted_key) and is_due and not is_refused and name in coming
            if segments or is_kept:
                self._tried.add((name, is_kept))
                inputs = self.workspace.library, project, options, name, walker.ready.get(name)
                work = partial(_get_ready, *inputs, segments, is_kept)
                self.task.start(work, partial(self._arrive, project, name))
                return

    def _arrive(self, project: Project, name: str, outcome: Prepared | RetinaError) -> None:
        self._look_soon()
        if project != self.workspace.project or name not in self.folder.rows:
            return
        if isinstance(outcome, RetinaError):
            self.folder.note_problem(name, str(outcome))
            return
        self.walker.ready[name] = outcome.analysis
        self.folder.note_results(name, outcome.lookup, outcome.analysis)
        if outcome.refusal:
            self._refused.add(name)
        if outcome.refusal and not self.folder.rows[name].quality.startswith("reject"):
            self.folder.note_problem(name, outcome.refusal)


def _get_ready(
    library: Library,
    project: Project,
    options: Options,
    name: str,
    ready: Analysis | None,
    segments: bool,
    is_kept: bool,
    progress: Progress,
) -> Prepared | RetinaError:
    """A fault of the model or the device is raised, as it is no fault of the photograph."""
    try:
        prepared = (prepare if is_kept else look_up)(library, project, options, name, ready)
    except RetinaError as error:
        return error
    analysis = prepared.analysis
    if segments and analysis.recall("doubt") is None:
        load_models(analysis.segmentation)
        try:
            analysis.result("quality")
            analysis.result("doubt", progress)
        except RetinaError as error:
            if analysis.annotation.labels is None:
                return prepared._replace(refusal=str(error))
    analysis.recall("quality")
    return prepared
