"""Labels into and out of a project, from the panel."""

from functools import partial
from pathlib import Path

from qtpy.QtCore import QObject, Signal

from napari_retina.batch.report import Report
from napari_retina.errors import naming
from napari_retina.gui.workspace.workspace import Workspace
from napari_retina.io.labels import Coding, read_labels
from napari_retina.progress import Progress
from napari_retina.project.export import export_project
from napari_retina.project.importing import import_labels
from napari_retina.vessels.classes import check_labels


class Exchange(QObject):
    reported = Signal(list)  # It carries a summary, and a line for each file that failed.
    imported = Signal()  # A folder import has ended, failed or been cancelled.

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.coding: Coding | None = None
        self.task = workspace.new_task(for_the_photograph=False)
        self._is_importing = False
        self.task.busy_changed.connect(self._on_busy_changed)

    def import_file(self, path: Path) -> None:
        document = self.workspace.require_document()
        with naming(path.name):
            labels = check_labels(read_labels(path, self.coding), document.labels.shape)
        document.decide(lambda present: present.imported(labels, path.name), gives_up_labels=True)
        self.workspace.show_labels()
        self.workspace.say(f"Imported {path.name}.")

    def import_folder(self, labels: Path) -> None:
        project = self.workspace.require_project()
        self.workspace.close_project_photographs()  # They can then be imported to like the others.
        self.workspace.flush()
        work = partial(import_labels, project, labels, self.coding, False)
        self.task.start(work, partial(self.summarise, "imported"))
        self._is_importing = True

    def export(self, out: Path, kind: str, everything: bool, overwrite: bool) -> None:
        project, options = self.workspace.require_project(), self.workspace.settings.options()
        self.workspace.require_saved()

        def run(progress: Progress) -> Report:
            return export_project(project, out, [kind], everything, overwrite, progress, options)

        self.task.start(run, partial(self.summarise, "exported"))

    def summarise(self, verb: str, report: Report) -> None:
        failures = f", {len(report.failed)} failed" if report.failed else ""
        summary = f"{len(report.done)} {verb}{failures}."
        self.workspace.say(summary)
        self.reported.emit([summary, *report.lines()])

    def _on_busy_changed(self, is_busy: bool) -> None:
        if self._is_importing and not is_busy:
            self._is_importing = False
            self.imported.emit()
