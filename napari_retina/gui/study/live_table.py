"""The study's table in a window: it fills in the background, and follows the edits."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd
from qtpy.QtCore import QObject, QTimer, Signal

from napari_retina.batch.runner import ONE_THREAD
from napari_retina.gui.study.folder import Folder
from napari_retina.gui.workspace.document import Document
from napari_retina.progress import Progress
from napari_retina.project.results import Options
from napari_retina.project.rows import RowKeys
from napari_retina.study.study import Study
from napari_retina.study.table import study_table

REFRESH_MILLISECONDS = 1500
EDIT_PAUSE_MILLISECONDS = 700
MOST_AT_ONCE = 15  # More changed rows than this are left to the filling.


class LiveTable(QObject):
    updated = Signal(bool)  # `table` is new. It carries whether that is only for an edit.
    filled = Signal()  # The filling has come to its end.

    def __init__(self, folder: Folder) -> None:
        super().__init__()
        self.folder, self.workspace = folder, folder.workspace
        self.study: Study | None = None
        self.table = study_table({}, {})
        self.is_watched = self.is_paused = False
        self.opening, self.filling, self._following, self._refreshing = (
            self.workspace.new_task(for_the_photograph=False) for _ in range(4)
        )
        self._opened_with: tuple[object, ...] = ()
        self._listed: object = None
        self._shown_changes = 0
        self._edited: set[str] = set()
        self._refresh_timer, self._edit_timer = QTimer(self), QTimer(self)
        self._refresh_timer.timeout.connect(self._refresh_if_due)
        self._edit_timer.setSingleShot(True)
        self._edit_timer.timeout.connect(self._follow_edits)
        folder.listed.connect(self._open_if_due)
        self.workspace.settings_changed.connect(self._open_if_due)
        self.workspace.decided.connect(self._on_decided)
        folder.decided.connect(self.note_edits)
        self.workspace.quitting.connect(self._on_quitting)

    @property
    def busy(self) -> bool:
        tasks = (self.opening, self.filling, self._following, self._refreshing)
        return any(task.busy for task in tasks) or self._edit_timer.isActive()

    def options(self) -> Options:
        return replace(self.workspace.settings.options(), spare_cores=1)

    def watch(self, is_watched: bool) -> None:
        """Nothing is measured while nobody looks at the table."""
        self.is_watched = is_watched
        if not is_watched:
            self.filling.cancel()
            self._refresh_timer.stop()
            return
        self._refresh_timer.start(REFRESH_MILLISECONDS)
        self._open_if_due()
        self._follow_edits()
        self._fill()

    def pause(self, is_paused: bool) -> None:
        self.is_paused = is_paused
        if is_paused:
            self.filling.cancel()
        self._fill()

    def note_edits(self, names: Iterable[str]) -> None:
        self._edited.update(names)
        if self.is_watched:
            self._edit_timer.start(EDIT_PAUSE_MILLISECONDS)

    def take_up_names(self) -> None:
        if self.study:
            self.study.read_names()
            self._refresh(is_for_an_edit=False)

    def _on_quitting(self) -> None:
        self.watch(False)
        self._edit_timer.stop()

    def _on_decided(self, document: Document) -> None:
        name = self.workspace.name_in_project(document.lookup)
        if name:
            self.note_edits([name])

    def _open_if_due(self) -> None:
        project, library, listed = self.workspace.project, self.workspace.library, self.folder.rows
        if project is None:
            return
        if self.study and self.study.project != project:
            self._forget()  # Not even for a moment may one grader see another's rows.
        if not self.is_watched:
            return
        options = self.options()
        with self.workspace.reporting():
            settings = RowKeys(library, project, options).settings_key(project)
            inputs = project, library, options.device, settings
            if inputs == self._opened_with and listed is self._listed:
                return
            self._forget()
            self._opened_with, self._listed = inputs, listed

            def read(_: Progress) -> tuple[Study, pd.DataFrame]:
                self.workspace.autosaver.flush()
                study = Study(project, options, library, listed)
                return study, study.photographs()

            self.opening.start(read, self._on_opened)

    def _forget(self) -> None:
        for task in (self.opening, self.filling, self._following, self._refreshing):
            task.cancel()
        self.study, self._opened_with = None, ()
        if len(self.table):
            self._show(study_table({}, {}), is_for_an_edit=False)

    def _on_opened(self, opened: tuple[Study, pd.DataFrame]) -> None:
        self.study, table = opened
        self._shown_changes = self.study.changes
        self._show(table, is_for_an_edit=False)
        self._follow_edits()
        self._fill()

    def _fill(self) -> None:
        study = self.study
        if (
            study
            and self.is_watched
            and not (self.is_paused or self.filling.busy)
            and study.waiting
        ):
            self.filling.start(lambda progress: study.measure(progress=progress), self._on_filled)

    def _on_filled(self, _: object) -> None:
        self._refresh(is_for_an_edit=False)
        self.filled.emit()

    def _follow_edits(self) -> None:
        study, autosaver = self.study, self.workspace.autosaver
        if study is None or not self._edited:
            return
        if self._following.busy:
            self._edit_timer.start(EDIT_PAUSE_MILLISECONDS)
            return
        names, self._edited = self._edited, set()
        # A photograph that was open before the folder was listed again saves past the library.
        catalogue = study.library.catalogue
        lookups = [one.lookup for one in self.workspace.documents if one.lookup.project]
        places = [one.place._replace(catalogue=catalogue(one.project)) for one in lookups]

        def follow(progress: Progress) -> bool:
            autosaver.flush()
            for place in places:
                place.look_again()
            stale = study.drop_stale(names)
            if len(stale) <= MOST_AT_ONCE:
                study.measure(stale, ONE_THREAD, progress)
            return len(stale) > MOST_AT_ONCE

        def show(are_many: bool) -> None:
            self._refresh(is_for_an_edit=True)
            if are_many:
                self.filling.cancel()
                self._fill()

        self._following.start(follow, show)

    def _refresh_if_due(self) -> None:
        is_idle = not (self._refreshing.busy or self._following.busy)
        if self.study and is_idle and self.study.changes != self._shown_changes:
            self._refresh(is_for_an_edit=False)

    def _refresh(self, is_for_an_edit: bool) -> None:
        study = self.study
        if study:
            self._shown_changes = study.changes
            self._refreshing.start(
                lambda _: study.photographs(), lambda table: self._show(table, is_for_an_edit)
            )

    def _show(self, table: pd.DataFrame, is_for_an_edit: bool) -> None:
        self.table = table
        self.folder.take_grades(table)
        self.updated.emit(is_for_an_edit)
