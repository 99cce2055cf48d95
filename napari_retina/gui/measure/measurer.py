"""The measures of the current photograph, kept fresh off the GUI thread while they are on show."""

from qtpy.QtCore import QObject, Signal

from napari_retina.analysis.results.stated_pixel_size import PixelSize
from napari_retina.errors import RetinaError
from napari_retina.gui.workspace.live_scene import LiveScene
from napari_retina.gui.workspace.tasks import LatestTask
from napari_retina.measures.measurement import Measurement
from napari_retina.progress import Progress


class Measurer(QObject):
    measured = Signal()  # `result` or `obstacle` is new.

    def __init__(self, live: LiveScene) -> None:
        super().__init__()
        self.workspace, self.live = live.workspace, live
        self.is_shown = False
        self.result: Measurement | None = None
        self.size = PixelSize()
        self.obstacle = ""  # This says why there is no result.
        self.task = LatestTask()
        self.task.failed.connect(self._on_failed)
        self.workspace.quitting.connect(self.task.cancel)
        self.workspace.switched.connect(self._start_afresh)
        self.workspace.changed.connect(self._measure)

    def show(self, shown: bool) -> None:
        self.is_shown = shown
        self._start_afresh()

    def require_result(self) -> Measurement:
        if self.task.busy or self.result is None:
            raise RetinaError(self.obstacle or "The measures are not ready yet.")
        return self.result

    def _start_afresh(self) -> None:
        self._show_obstacle("Measuring…")
        self._measure()

    def _measure(self) -> None:
        self.task.cancel()
        document = self.workspace.current
        if not self.is_shown:
            return
        if document is None:
            self._show_obstacle("Open a photograph first.")
            return
        if not document.has_labels:
            self._show_obstacle("There are no labels.")
            return
        analysis = document.analysis

        def run(progress: Progress) -> tuple[Measurement, PixelSize]:
            analysis.check_is_measurable()
            with self.live.in_awaited_work:
                result = analysis.result("measurement", progress)
                _ = result.segments
            return result, analysis.result("pixel_size")

        self.task.start(run, self._show_result)

    def _show_result(self, outcome: tuple[Measurement, PixelSize]) -> None:
        self.result, self.size = outcome
        self.obstacle = ""
        self.measured.emit()

    def _on_failed(self, cause: str) -> None:
        self._show_obstacle(f"Nothing can be measured: {cause}.")

    def _show_obstacle(self, obstacle: str) -> None:
        self.result, self.size, self.obstacle = None, PixelSize(), obstacle
        self.measured.emit()
