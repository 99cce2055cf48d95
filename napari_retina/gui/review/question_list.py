"""The questions about the current photograph's AVR, kept fresh off the GUI thread while wanted."""

from qtpy.QtCore import QObject, Signal

from napari_retina.editing.measuring_review.questions import Question
from napari_retina.editing.measuring_review.ranking import review_measures
from napari_retina.errors import RetinaError
from napari_retina.gui.workspace.live_scene import LiveScene
from napari_retina.measures.display import headline
from napari_retina.measures.vasculature import NO_DISC
from napari_retina.progress import Progress


class QuestionList(QObject):
    outdated = Signal()
    listed = Signal()  # `questions` or `obstacle` is new.

    def __init__(self, live: LiveScene) -> None:
        super().__init__()
        self.live, self.workspace = live, live.workspace
        self.questions: list[Question] | None = None  # This is None while it is out of date.
        self.headline: list[str] = []
        self.obstacle = ""  # This says why there can be no questions.
        self.task = self.workspace.new_task()
        self.task.failed.connect(self._show_obstacle)
        self._is_wanted = False
        self.workspace.switched.connect(self._on_switched)
        self.workspace.changed.connect(self._start_again)

    def want(self, is_wanted: bool) -> None:
        self._is_wanted = is_wanted
        if is_wanted and self.questions is None and not self.task.busy:
            self._list()

    def _on_switched(self) -> None:
        self.headline = []
        self._start_again()

    def _start_again(self) -> None:
        self.task.cancel()
        self.questions, self.obstacle = None, ""
        self.outdated.emit()
        if self._is_wanted and not self.task.busy:
            self._list()

    def _list(self) -> None:
        document, scene = self.workspace.current, self.live.scene
        if document is None or not document.has_labels:
            self._show_obstacle("The vessels of zone B are listed here once there are labels.")
            return
        analysis = document.analysis

        def run(progress: Progress) -> tuple[list[Question], list[str]] | str:
            try:
                analysis.check_is_measurable()
                with self.live.in_awaited_work:
                    measurement = analysis.result("measurement", progress)
                    return review_measures(analysis, scene), headline(measurement)
            except RetinaError as error:
                hint = " You can place one on the Measure tab." if str(error) == NO_DISC else ""
                return f"There is no AVR to check: {error}.{hint}"

        self.task.start(run, self._use)

    def _use(self, outcome: tuple[list[Question], list[str]] | str) -> None:
        if isinstance(outcome, str):
            self._show_obstacle(outcome)
            return
        self.questions, self.headline = outcome
        self.listed.emit()

    def _show_obstacle(self, obstacle: str) -> None:
        self.questions, self.headline, self.obstacle = [], [], obstacle
        self.listed.emit()
