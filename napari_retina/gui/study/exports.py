"""The study's tables and its report, from the panel."""

from collections.abc import Callable
from pathlib import Path

from napari_retina.errors import RetinaError
from napari_retina.gui.study.live_table import LiveTable
from napari_retina.gui.workspace.dialogs import ask_for_destination
from napari_retina.io.table_writing import TABLE_SUFFIXES
from napari_retina.progress import Progress
from napari_retina.project.project import Project
from napari_retina.study.study import Study, study_of

Writer = Callable[[Study, Path, Progress], list[str] | None]


class Exports:
    def __init__(self, live: LiveTable) -> None:
        self.live, self.workspace = live, live.workspace
        self.task = self.workspace.new_task(for_the_photograph=False)
        self.other_grader: Project | Path | None = None  # This is the one last compared with.
        self._queued: list[tuple[Path, Writer]] = []
        live.filled.connect(self._on_filled)
        self.workspace.project_changed.connect(self._forget)

    @property
    def is_waiting(self) -> bool:
        return bool(self._queued)

    def table(self) -> None:
        self._ask("study.xlsx", lambda study, path, _: study.write_table(path))

    def eyes(self) -> None:
        if not any(self.live.table["patient"]):
            raise RetinaError("No photograph has a patient yet. Say so under Patients.")
        self._ask("eyes.xlsx", lambda study, path, _: study.write_eyes(path))

    def report(self) -> None:
        other = self.other_grader

        def write(study: Study, path: Path, progress: Progress) -> None:
            agreement = study.agreement(other, None, progress) if other else None
            study.write_report(path, agreement or study.own_agreement(progress), progress=progress)

        self._ask("study report.html", write)

    def _on_filled(self) -> None:
        with self.workspace.reporting():
            self._start()

    def _forget(self) -> None:
        self._queued, self.other_grader = [], None

    def _ask(self, name: str, write: Writer) -> None:
        folder = self.workspace.require_project().images
        others = TABLE_SUFFIXES if name.endswith(TABLE_SUFFIXES) else ()
        path = ask_for_destination(self.workspace, "Export", folder / name, others)
        if path:
            self._queued.append((path, write))
            self.live.pause(False)
            if self.live.filling.busy:
                self.workspace.say(f"{path.name} will be written once all are measured.")
            else:
                self._start()

    def _start(self) -> None:
        if self.task.busy or not self._queued:
            return
        project, options = self.workspace.require_project(), self.live.options()
        path, write = self._queued.pop(0)
        self.workspace.require_saved()

        def run(progress: Progress) -> list[str]:
            # It is read afresh, so that the file also has what other windows have saved.
            study = study_of(project, options)
            study.measure(progress=progress)
            return write(study, path, progress) or []

        def announce(notes: list[str]) -> None:
            self.workspace.say("\n".join([f"Exported {path.name}.", *notes]))
            self._start()

        self.workspace.say(f"Writing {path.name}…")
        self.task.start(run, announce)
