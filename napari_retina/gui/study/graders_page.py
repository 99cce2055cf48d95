"""Setting up a blind second grader, and the agreement with them."""

from functools import partial
from pathlib import Path

from qtpy.QtGui import QShowEvent
from qtpy.QtWidgets import QSpinBox, QSplitter

from napari_retina.errors import RetinaError
from napari_retina.gui.study.exports import Exports
from napari_retina.gui.study.graders import Graders
from napari_retina.gui.study.live_table import LiveTable
from napari_retina.gui.study.plot_view import PlotView
from napari_retina.gui.workspace import widgets
from napari_retina.gui.workspace.dialogs import ask_for_destination, ask_for_folder
from napari_retina.io.table_writing import TABLE_SUFFIXES
from napari_retina.progress import Progress
from napari_retina.project.graders import add_grader, first_graders_project, graders_of
from napari_retina.project.project import Project
from napari_retina.study.agreement import HEADINGS, Agreement
from napari_retina.study.study import study_of

MOST_NOTES = 8
HELP = (
    "A second grader gets the same photographs, and sees none of your labels, verdicts or notes. "
    "Add them, let them grade, and then compare."
)


class GradersPage(widgets.Page):
    def __init__(self, live: LiveTable, graders: Graders, exports: Exports) -> None:
        super().__init__()
        self.live, self.graders, self.exports = live, graders, exports
        self.workspace = workspace = live.workspace
        self.task = workspace.new_task(for_the_photograph=False)
        self.agreement: Agreement | None = None
        self.name, self.chosen = widgets.line("Their name"), widgets.combo_box("grader")
        self.chosen.setPlaceholderText("No second grader yet")
        self.count = QSpinBox()
        self.count.setRange(0, 10**6)
        self.count.setSpecialValueText("all photographs")
        self.count.setSuffix(" at random")
        self.count.setFocusPolicy(self.name.focusPolicy())
        self.count.setToolTip("How many photographs they get. Those that are done are drawn first.")
        self.count.setMinimumWidth(150)
        self.notes, self.summary, self.plot = widgets.text(), widgets.table(*HEADINGS), PlotView()
        self.summary.setMaximumHeight(widgets.UNLIMITED)
        self.plot.setToolTip("A Bland-Altman plot. Click a point to open that photograph.")
        self.results = QSplitter()
        self.results.addWidget(self.summary)
        self.results.addWidget(self.plot)
        self.results.setSizes([700, 260])

        button = partial(widgets.reporting_button, workspace)
        adding = widgets.row(self.name, self.count, button("Add a second grader", self._add))
        comparing = widgets.row(
            self.chosen,
            button("Let them grade", self._hand_over, "Opens their project in this window."),
            button("Compare", self._compare_with_chosen),
            button("With a folder…", self._compare_with_folder, "A project, or label files."),
            button("Export agreement…", self._export),
        )
        self.setting_up = widgets.column(adding, comparing)
        self.back = button("Back to the first grader", self._hand_back)
        self.fill(self.setting_up, self.back, self.results, self.notes, stretch=False)
        self.summary.currentItemChanged.connect(self._show_plot)
        self.plot.chosen.connect(self._open)
        workspace.project_changed.connect(self._start_over)
        live.updated.connect(self._on_updated)
        self._start_over()

    def showEvent(self, event: QShowEvent | None) -> None:
        super().showEvent(event)
        self._list_graders(self.chosen.currentData())

    def _start_over(self) -> None:
        self.task.cancel()
        self.agreement, second = None, self.graders.second
        self.summary.clear()
        self.plot.show_plot(None)
        self.setting_up.setVisible(not second)
        self.results.setVisible(not second)
        self.back.setVisible(bool(second))
        blind = f"{second} is grading, blind to the first grader's labels, verdicts and notes."
        self.notes.setText(blind if second else HELP)
        self._list_graders("")

    def _list_graders(self, chosen: str) -> None:
        with self.workspace.reporting():
            names = graders_of(self.workspace.require_project())
            widgets.list_choices(self.chosen, {name: name for name in names}, chosen)

    def _theirs(self) -> Project:
        theirs = graders_of(self.workspace.require_project()).get(self.chosen.currentData())
        if theirs is None:
            raise RetinaError("Add a second grader first.")
        return theirs

    def _add(self) -> None:
        name = self.name.text().strip()
        if name and name == self.workspace.settings.grader:
            raise RetinaError(f"That is your own name. To grade again, try '{name} again'.")
        self.workspace.require_saved()
        theirs = add_grader(self.workspace.require_project(), name, self.count.value() or None)
        self.name.clear()
        self.name.clearFocus()
        self._list_graders(name)
        self.notes.setText(f"Click Let them grade, or have {name} open the folder {theirs.folder}.")

    def _hand_over(self) -> None:
        self.graders.switch_to(self._theirs())

    def _hand_back(self) -> None:
        self.graders.switch_to(first_graders_project(self.workspace.require_project()))

    def _compare_with_chosen(self) -> None:
        self._compare(self._theirs())

    def _compare_with_folder(self) -> None:
        folder = ask_for_folder(self.workspace, "The other grader's project or label files")
        if folder:
            self._compare(folder)

    def _compare(self, other: Project | Path, export: Path | None = None) -> None:
        project, options = self.workspace.require_project(), self.live.options()
        self.workspace.require_saved()

        def run(progress: Progress) -> Agreement:
            return study_of(project, options).agreement(other, progress=progress)

        def finish(agreement: Agreement) -> None:
            self._show(other, agreement)
            if export:
                self.workspace.say(
                    "\n".join([f"Exported {export.name}.", *agreement.write(export)])
                )

        self.task.start(run, finish)

    def _on_updated(self, is_for_an_edit: bool) -> None:
        if self.agreement and (is_for_an_edit or self.live.study is None):
            self.notes.setText("The study has changed since this comparison. Click Compare again.")

    def _show(self, other: Project | Path, agreement: Agreement) -> None:
        self.agreement, self.exports.other_grader = agreement, other
        widgets.fill_table(self.summary, agreement.lines())
        for column in range(len(HEADINGS)):
            self.summary.resizeColumnToContents(column)
        self.summary.setColumnWidth(0, min(250, self.summary.columnWidth(0)))
        self.summary.setCurrentItem(self.summary.topLevelItem(0))
        lines = agreement.report.lines()
        self.notes.setText(
            ". ".join([f"{len(agreement.pairs)} compared", *lines[:MOST_NOTES]]) + "."
        )

    def _show_plot(self) -> None:
        row = self.summary.currentIndex().row()
        has_a_plot = self.agreement is not None and 0 <= row < len(self.agreement.measures)
        if self.agreement and has_a_plot:
            self.plot.show_plot(self.agreement.plot(self.agreement.measures[row]))
        else:
            self.plot.show_plot(None)

    def _open(self, point: int) -> None:
        if self.agreement:
            self.plot.mark(point)
            self.graders.walker.go_to(self.agreement.pairs["file"].iloc[point])

    def _export(self) -> None:
        """It compares again, so that the file is never out of date."""
        other = self.exports.other_grader or self._theirs()
        suggestion = self.workspace.require_project().images / "agreement.xlsx"
        path = ask_for_destination(self.workspace, "Export", suggestion, TABLE_SUFFIXES)
        if path:
            self._compare(other, path)
