"""The list of a project's photographs, kept up with what is decided about them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd
from qtpy.QtCore import QObject, Signal

from napari_retina.analysis.analysis import Analysis
from napari_retina.errors import RetinaError
from napari_retina.gui.workspace.document import Document
from napari_retina.gui.workspace.workspace import Workspace
from napari_retina.progress import Progress
from napari_retina.project.graders import list_assigned
from napari_retina.project.library import Library
from napari_retina.project.listing import ListRow, search_project
from napari_retina.project.lookup import Lookup
from napari_retina.project.project import Project, open_project
from napari_retina.vessels.scores import Scores

UNFINISHED = ("new", "segmented", "in progress")
FINISHED = ("done", "ungradable")
FILTERS = {
    "all": (*UNFINISHED, *FINISHED),
    "unfinished": UNFINISHED,
    **{state: (state,) for state in (*UNFINISHED, *FINISHED)},
}
BY_NAME, BY_DOUBT = SORTS = ("by name", "most doubtful first")
BY_TABLE = "as in the table"

Rows = dict[str, ListRow]


class Folder(QObject):
    listed = Signal()  # `order` is new.
    row_changed = Signal(str)
    counted = Signal(int)  # It carries how many photographs are done.
    decided = Signal(list)  # It carries names whose decisions have changed without a document.
    graded = Signal()  # Many rows may have got their quality.
    searched = Signal()  # It is now known where every photograph with decisions is.

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.rows: Rows = {}
        self.order: list[str] = []  # This stays as it is while states change, until `arrange`.
        self.filter, self.search, self.sort = "all", "", BY_NAME
        self.agreement: dict[str, Scores] = {}
        self.task = workspace.new_task(for_the_photograph=False)
        self.searching = workspace.new_task(for_the_photograph=False)
        self._changed_since_listing: set[str] = set()
        self._table_order: list[str] = []
        workspace.decided.connect(self.follow)

    @property
    def follows_the_table(self) -> bool:
        return self.sort == BY_TABLE

    def open(self, path: Path, at: Path | None, then: Callable[[], None]) -> None:
        def read(_: Progress) -> tuple[Project, Library, Rows]:
            project, library = open_project(path, at), Library(for_a_window=True)
            return project, library, list_assigned(library, project)

        def show(result: tuple[Project, Library, Rows]) -> None:
            project, library, self.rows = result
            if project != self.workspace.project:
                self.filter, self.search = "all", ""
                self.sort = BY_NAME if self.follows_the_table else self.sort
            self.workspace.use_project(project, library)
            self.arrange(self.filter, self.search, self.sort)
            if not self.rows:
                raise RetinaError(f"{project.images} holds no image files")
            then()

        self.workspace.flush()
        self.searching.cancel()
        self.task.start(read, show)

    def search_in_the_background(self) -> None:
        """Find the photographs that were renamed or replaced, which may mean reading them all."""
        project, library = self.workspace.require_project(), self.workspace.library

        def search(progress: Progress) -> Rows:
            search_project(library, project, progress)
            return list_assigned(library, project)

        self._changed_since_listing.clear()
        self.searching.start(search, self._take_searched_rows)

    def arrange(self, state_filter: str, search: str, sort: str) -> None:
        self.filter, self.search, self.sort = state_filter, search, sort
        states, wanted = FILTERS[state_filter], search.casefold()
        names = self._table_order if self.follows_the_table else self.rows
        self.order = [
            name
            for name in names
            if (row := self.rows.get(name))
            and (state_filter == "all" or row.state in states)
            and (not wanted or wanted in f"{name} {row.decisions.note} {row.quality}".casefold())
        ]
        if sort == BY_DOUBT:
            self.order.sort(key=lambda name: -(self.rows[name].doubt or 0))
        self.listed.emit()
        self._count()

    def follow_the_table(self, names: list[str]) -> None:
        """Have the list, and so PageDown and W, go through these photographs in this order."""
        if names != self._table_order or not self.follows_the_table:
            self._table_order = names
            self.arrange("all", "", BY_TABLE)

    def take_decisions(self, names: list[str], newer: Rows) -> None:
        """Take up what was decided about many photographs at once."""
        for name in self.rows.keys() & newer.keys() & set(names):
            self.rows[name].decisions = newer[name].decisions
        self._changed_since_listing.update(names)
        self.listed.emit()
        self._count()
        self.decided.emit(names)

    def take_grades(self, table: pd.DataFrame) -> None:
        """Have the list say what the study table has found."""
        columns = (
            table[name].to_numpy() for name in ("file", "labels", "quality", "quality_cause")
        )
        for name, labels, grade, cause in zip(*columns, strict=True):
            if grade and (row := self.rows.get(name)):
                row.quality, row.is_measured = f"{grade}: {cause}" if cause else grade, bool(labels)
        self.graded.emit()

    def following(self, name: str | None) -> list[str]:
        """List the names after one, in the list's order and round to the one before it."""
        if name not in self.order:
            return self.order.copy()
        index = self.order.index(name)
        return self.order[index + 1 :] + self.order[:index]

    def follow(self, document: Document) -> None:
        """Have a photograph's row say what its document does."""
        name = self.workspace.name_in_project(document.lookup)
        if name in self.rows:
            self.note_lookup(name, document.lookup)
            self.note_results(name, document.lookup, document.analysis)

    def note_lookup(self, name: str, lookup: Lookup) -> None:
        row = self.rows[name]
        verdict, row.decisions = row.decisions.verdict, lookup.annotation.decisions
        if verdict != row.decisions.verdict:
            self._count()
        if not lookup.file_problem:
            row.problem = "" if lookup.condition == "ok" else lookup.condition
        self._on_row_changed(name)

    def note_results(self, name: str, lookup: Lookup, analysis: Analysis) -> None:
        """Have the row, and the project's index, show what is known of the photograph by now."""
        row, index, identity = self.rows[name], lookup.place.catalogue.index, lookup.place.identity
        quality = analysis.peek("quality")
        if quality:
            row.quality = ": ".join(filter(None, [quality.grade, quality.cause]))
            index.note_quality(identity, row.quality)
        with suppress(RetinaError):  # The model's file is gone.
            doubt = analysis.peek("doubt")
            if doubt is not None:
                # Whether the checks were overruled is no reason to segment it again.
                settings = replace(analysis.segmentation, checks=True)
                row.doubt, row.segmented_with = doubt, settings.key
                index.note_doubt(identity, settings.key, doubt)
        self._on_row_changed(name)

    def note_problem(self, name: str, problem: str) -> None:
        self.rows[name].problem = problem
        self._on_row_changed(name)

    def show_agreement(self, agreement: dict[str, Scores]) -> None:
        earlier, self.agreement = self.agreement, dict(agreement)
        for name in earlier.keys() | agreement.keys():
            if earlier.get(name) is not agreement.get(name):
                self.row_changed.emit(name)

    def _count(self) -> None:
        self.counted.emit(sum(row.decisions.verdict == "done" for row in self.rows.values()))

    def _on_row_changed(self, name: str) -> None:
        self._changed_since_listing.add(name)
        self.row_changed.emit(name)

    def _take_searched_rows(self, rows: Rows) -> None:
        newer = {name: self.rows[name] for name in self._changed_since_listing & rows.keys()}
        if _what_is_stored(rows | newer) != _what_is_stored(self.rows):
            self.rows = rows | newer
            self.arrange(self.filter, self.search, self.sort)
        self.searched.emit()


def _what_is_stored(rows: Rows) -> dict[str, tuple[object, ...]]:
    """Leave out the grades, which the study table may have added."""
    return {name: (row.decisions, row.problem, row.doubt) for name, row in rows.items()}
