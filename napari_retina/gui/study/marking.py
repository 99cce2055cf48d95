"""Giving the selected photographs a state, and asking why one is ungradable."""

from dataclasses import replace
from functools import partial

from qtpy.QtWidgets import QApplication, QComboBox, QInputDialog, QMessageBox, QVBoxLayout, QWidget

from napari_retina.analysis.decisions import Annotation
from napari_retina.batch.report import Report
from napari_retina.errors import RetinaError
from napari_retina.gui.study.folder import Folder, Rows
from napari_retina.gui.study.walker import Walker
from napari_retina.gui.workspace import widgets
from napari_retina.gui.workspace.document import Document
from napari_retina.progress import Progress
from napari_retina.project.listing import list_project
from napari_retina.project.verdicts import NewState, set_state, with_state

REASONS = (
    "out of focus",
    "too dark",
    "cataract or other opacity",
    "disc not in view",
    "lid, lashes or reflections",
    "disease hides the vessels",
    "not a fundus photograph",
)
QUESTIONS = {
    "done": "Mark {} photographs done? That approves their present labels in your name.",
    "reopened": "Reopen {} photographs? Their labels stay, and their verdicts are taken back.",
}


class Marker:
    def __init__(self, folder: Folder) -> None:
        self.folder, self.workspace = folder, folder.workspace
        self.task = self.workspace.new_task(for_the_photograph=False)
        self._names: list[str] = []

    def ask(self, names: list[str], state: NewState) -> None:
        with self.workspace.reporting():
            if not names:
                raise RetinaError("Select rows first, with Shift+click or Ctrl+click.")
            if self.task.busy:
                raise RetinaError("Wait for the marking under way, or cancel it.")
            window, reason = QApplication.activeWindow(), ""
            if state == "ungradable":
                question = f"Why are these {len(names)} ungradable? Choose, or type your own words."
                reason, agrees = QInputDialog.getItem(
                    window, "Ungradable", question, ["", *REASONS]
                )
            else:
                answer = QMessageBox.question(window, "Mark", QUESTIONS[state].format(len(names)))
                agrees = answer == QMessageBox.StandardButton.Yes
            if agrees:
                self.mark(names, state, reason.strip())

    def mark(self, names: list[str], state: NewState, reason: str) -> None:
        workspace, on_show = self.workspace, Report()
        project, library = workspace.require_project(), workspace.library
        grader, options = workspace.settings.grader, workspace.settings.options()
        workspace.require_saved()
        others = dict.fromkeys(names)
        for document in workspace.documents:
            name = workspace.name_in_project(document.lookup)
            if name is not None and name in others:
                del others[name]
                try:
                    document.decide(partial(_decided, document, state, reason, grader))
                    on_show.done.append(name)
                except RetinaError as error:
                    on_show.failed[name] = str(error)
        self._names = list(others)

        def run(progress: Progress) -> tuple[Report, Rows]:
            unkept = replace(options, keeps_predictions=False)
            report = set_state(project, others, state, reason, grader, progress, unkept, library)
            return report, list_project(library, project)

        def finish(result: tuple[Report, Rows]) -> None:
            report, rows = result
            if project == workspace.project:
                self.folder.take_decisions(self._names, rows)
            report.failed |= on_show.failed
            summary = f"{len(report.done) + len(on_show.done)} marked {state}."
            if report.failed:
                raise RetinaError(
                    "\n".join([f"{summary} {len(report.failed)} were not.", *report.lines()])
                )
            workspace.say(summary)

        self.task.start(run, finish)

    def cancel(self) -> None:
        """What is marked by now stays so, and the list must show it."""
        relist = partial(list_project, self.workspace.library, self.workspace.require_project())
        self.task.start(lambda _: relist(), partial(self.folder.take_decisions, self._names))


def _decided(
    document: Document, state: NewState, reason: str, grader: str, annotation: Annotation
) -> Annotation:
    return with_state(replace(document.analysis, annotation=annotation), state, reason, grader)


class ReasonPrompt(QWidget):
    """It asks without a dialog, so that the keys go on working."""

    def __init__(self, walker: Walker) -> None:
        super().__init__()
        self.walker, self.name = walker, ""
        self.question = widgets.text()
        self.reasons = QComboBox()
        self.line = widgets.line("Choose a reason, or type one and press Enter")
        self.reasons.setLineEdit(self.line)
        self.reasons.setFocusPolicy(self.line.focusPolicy())
        self.reasons.setCompleter(None)
        self.reasons.addItems(REASONS)
        self.reasons.textActivated.connect(self._answer)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(widgets.column(self.question, self.reasons))
        walker.found_ungradable.connect(self._ask)
        walker.folder.row_changed.connect(self._close_if_settled)
        walker.workspace.project_changed.connect(self.hide)
        walker.workspace.quitting.connect(self._take_what_is_typed)
        self.hide()

    def _take_what_is_typed(self) -> None:
        self._answer(self.line.text())

    def _ask(self, name: str) -> None:
        self._take_what_is_typed()  # That is for the last one.
        self.name = name
        self.question.setText(f"Why is {name} ungradable?")
        self.reasons.setCurrentIndex(-1)
        self.show()

    def _answer(self, reason: str) -> None:
        if self.isHidden() or not reason.strip():
            return
        self.reasons.clearFocus()
        with self.walker.workspace.reporting():
            self.walker.give_reason(self.name, reason.strip())
            self.hide()

    def _close_if_settled(self, name: str) -> None:
        if name == self.name and self.walker.folder.rows[name].state != "ungradable":
            self.hide()
