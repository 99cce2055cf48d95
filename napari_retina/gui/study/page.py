"""The tab that lists a project's photographs."""

from collections import Counter

from qtpy.QtCore import QModelIndex, QSize, Qt
from qtpy.QtGui import QShowEvent
from qtpy.QtWidgets import QListView

from napari_retina.gui.study.feature import Study
from napari_retina.gui.study.folder import BY_TABLE, FILTERS, FINISHED, SORTS
from napari_retina.gui.study.photograph_list import SIDE, PhotographList
from napari_retina.gui.workspace import widgets
from napari_retina.gui.workspace.actions import Actions


class FolderPage(widgets.Page):
    def __init__(self, study: Study, actions: Actions) -> None:
        super().__init__()
        self.folder, self.walker, self.workspace = study.folder, study.walker, study.workspace
        self._is_typing_a_note = False  # All that is typed in one go is one undo step.
        self.filter, self.sort = widgets.combo_box("filter"), widgets.combo_box("sort")
        self.filter.addItems(FILTERS)
        self.search = widgets.line("Search names, notes and grades")
        for signal in (self.filter.activated, self.sort.activated, self.search.textEdited):
            signal.connect(self._arrange)

        self.model = PhotographList(self.folder, self)
        self.list = QListView()
        self.list.setModel(self.model)
        self.list.setUniformItemSizes(True)
        self.list.setIconSize(QSize(SIDE, SIDE))
        self.list.setFocusPolicy(widgets.NO_FOCUS)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.clicked.connect(self._go_to)

        self.summary = widgets.text()
        self.note = widgets.line("Note on this photograph")
        self.note.textEdited.connect(self._set_note)
        self.note.editingFinished.connect(self._end_note)
        self.grader = widgets.line("Your name", self.workspace.settings.grader)
        self.grader.textEdited.connect(self._set_grader)
        whole = widgets.check_box("Segment all", study.lookahead.whole_folder)
        whole.setToolTip("In the background. Sorting by doubt needs the predictions.")
        whole.toggled.connect(study.lookahead.segment_whole_folder)
        marks = widgets.action_row(actions, "ungradable", "reopen", "reset")

        self.fill(
            widgets.action_button(actions, "study"),
            widgets.row(self.filter, self.sort),
            self.search,
            self.list,
            self.summary,
            self.note,
            marks,
            widgets.row(self.grader, whole),
            stretch=False,
        )
        for signal in (self.folder.listed, self.walker.moved):
            signal.connect(self._refresh)
        self.folder.row_changed.connect(self._on_row_changed)
        self._refresh()

    def _refresh(self) -> None:
        folder = self.folder
        self.filter.setCurrentText(folder.filter)
        sorts = [*SORTS, BY_TABLE] if folder.follows_the_table else SORTS
        widgets.list_choices(self.sort, {sort: sort for sort in sorts}, folder.sort)
        if self.grader.text().strip() != self.workspace.settings.grader:
            self.grader.setText(self.workspace.settings.grader)
        if self.search.text() != folder.search:
            self.search.setText(folder.search)
        self.list.setCurrentIndex(self.model.index_of(self.walker.name))
        self._end_note()
        self._show_note()
        self._count()

    def _on_row_changed(self, name: str) -> None:
        if name == self.walker.name:
            self._show_note()  # An undo may have changed it.
        if self.isVisible():
            self._count()

    def showEvent(self, event: QShowEvent | None) -> None:
        super().showEvent(event)
        self._count()

    def _show_note(self) -> None:
        row = self.folder.rows.get(self.walker.name or "")
        note = row.decisions.note if row else ""
        if self.note.text() != note:
            self.note.setText(note)
        self.note.setEnabled(row is not None)
        self.note.setPlaceholderText("Note on this photograph" if row else "Notes need a folder")

    def _count(self) -> None:
        states: Counter[str] = Counter(row.state for row in self.folder.rows.values())
        finished = sum(states[state] for state in FINISHED)
        self.summary.setText(
            f"{finished} of {states.total()} finished, {states['in progress']} in progress."
            if states
            else "Open a folder to work through its photographs."
        )

    def _arrange(self) -> None:
        self.folder.arrange(self.filter.currentText(), self.search.text(), self.sort.currentText())

    def _go_to(self, index: QModelIndex) -> None:
        self.walker.go_to(self.model.names[index.row()])

    def _set_note(self, note: str) -> None:
        with self.workspace.reporting():
            self.walker.set_note(note, continues=self._is_typing_a_note)
        self._is_typing_a_note = True

    def _end_note(self) -> None:
        self._is_typing_a_note = False

    def _set_grader(self, name: str) -> None:
        self.workspace.settings.grader = name.strip()
