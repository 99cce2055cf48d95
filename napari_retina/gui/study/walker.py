"""Going from one photograph of the list to another, and giving each its verdict."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from qtpy.QtCore import QObject, QTimer, Signal

from napari_retina.analysis.analysis import Analysis
from napari_retina.analysis.decisions import Annotation
from napari_retina.errors import RetinaError, naming
from napari_retina.gui.study.advice import ALL_FINISHED, advice
from napari_retina.gui.study.folder import FINISHED, Folder
from napari_retina.gui.study.preparing import Prepared, prepare
from napari_retina.gui.workspace.dialogs import ask_for_folder
from napari_retina.gui.workspace.document import Document
from napari_retina.gui.workspace.workspace import is_mouse_down
from napari_retina.progress import Progress

RETRY_MILLISECONDS = 20


class Walker(QObject):
    moved = Signal()
    found_ungradable = Signal(str)  # It carries the name of the photograph.

    def __init__(self, folder: Folder) -> None:
        super().__init__()
        self.folder, self.workspace = folder, folder.workspace
        self.name: str | None = None  # The list is at this photograph, even if it failed to open.
        self.ready: dict[str, Analysis] = {}  # These are the neighbours, read ahead.
        self.task = self.workspace.new_task(for_the_photograph=False)
        self._wanted: str | None = None
        self._has_to_search = False
        self.workspace.switched.connect(self._follow_the_workspace)
        folder.searched.connect(self._on_searched)

    @property
    def busy(self) -> bool:
        return self.folder.task.busy or self._wanted is not None

    @property
    def document(self) -> Document | None:
        """The one that the list is at, if it is open."""
        return self.document_named(self.name)

    def document_named(self, name: str | None) -> Document | None:
        for document in self.workspace.documents:
            if name and self.workspace.name_in_project(document.lookup) == name:
                return document
        return None

    def ask_and_open(self) -> None:
        path = ask_for_folder(self.workspace, "Open a folder of photographs, or a project")
        if path:
            self.open(path)

    def open(self, path: Path, at: Path | None = None) -> None:
        self._list(path, at, self._go_to_the_first)

    def list_again(self) -> None:
        """Read the folder again, and stay where the list is."""
        name = self.name

        def go_back() -> None:
            if name in self.folder.rows:
                self.go_to(name)
            else:
                self._go_to_the_first()

        self._list(self.workspace.require_project().folder, None, go_back)

    def step(self, forward: bool) -> None:
        self.workspace.require_project()
        order, start = self.folder.order, self._wanted or self.name
        if not order or start == (order[-1] if forward else order[0]):
            self.workspace.say(f"This is the {'last' if forward else 'first'} photograph.")
            return
        following = self.folder.following(start)
        self.go_to(following[0] if forward else following[-1])

    def go_to(self, name: str) -> None:
        workspace, ready = self.workspace, self.ready.get(name)
        inputs = workspace.library, workspace.require_project(), workspace.settings.options()

        def read(_: Progress) -> Prepared | RetinaError:
            try:
                return prepare(*inputs, name, ready)
            except RetinaError as error:
                return error

        self._wanted = name
        self.task.start(read, partial(self._show, name))

    def finish(self) -> None:
        """Mark the photograph done, and go to the next that is unfinished."""
        self._require_name()
        document = self.workspace.require_labels()
        if document.lookup.condition in ("damaged", "conflict"):
            raise RetinaError("First say which labels count: Keep these, or the other version.")
        grader = self.workspace.settings.grader
        document.decide(lambda annotation: annotation.approved(document.prediction, grader))
        self._go_on()

    def mark_ungradable(self) -> None:
        grader = self.workspace.settings.grader
        self._decide(lambda one: one.ungradable(grader, one.decisions.why_ungradable))
        self.found_ungradable.emit(self._require_name())
        self._go_on()

    def give_reason(self, name: str, reason: str) -> None:
        if self.folder.rows[name].state == "ungradable":
            self._decide(lambda annotation: annotation.deciding(why_ungradable=reason), name=name)

    def reopen(self) -> None:
        self._decide(Annotation.reopened)

    def reset(self) -> None:
        self._require_name()
        document = self.workspace.require_document()
        if document.prediction is None:
            raise RetinaError("There is no prediction to go back to. Click Segment.")
        document.decide(Annotation.without_labels, gives_up_labels=True)
        self.workspace.show_labels()
        self.workspace.say("Back to the prediction. Ctrl+Z brings your corrections back.")

    def set_note(self, note: str, continues: bool) -> None:
        self._decide(lambda annotation: annotation.deciding(note=note), continues)

    def advise(self) -> None:
        """Say where the grader is, and what to do next."""
        if self.name in self.folder.rows and self.workspace.current is self.document:
            self.workspace.say(advice(self.name, self.folder.order, self.folder.rows))

    def _list(self, path: Path, at: Path | None, then: Callable[[], None]) -> None:
        def on_listed() -> None:
            self.name, self.ready, self._has_to_search = None, {}, True
            then()

        self._wanted = None
        self.task.cancel()
        self.folder.open(path, at, on_listed)

    def _go_to_the_first(self) -> None:
        rows = self.folder.rows
        states = {name: row.state for name, row in rows.items() if row.problem != "missing"}
        started = [name for name, state in states.items() if state == "in progress"]
        waiting = [name for name, state in states.items() if state not in FINISHED]
        self.go_to([*started, *waiting, *states, *rows][0])

    def _go_on(self) -> None:
        rows = self.folder.rows
        coming = [n for n in self.folder.following(self.name) if rows[n].state not in FINISHED]
        if coming:
            self.go_to(coming[0])
        else:
            self.workspace.say(ALL_FINISHED)

    def _require_name(self) -> str:
        self.workspace.require_project()
        if self.name is None or self.workspace.current not in (None, self.document):
            raise RetinaError("The photograph on show is not from the folder.")
        return self.name

    def _decide(
        self, change: Callable[[Annotation], Annotation], continues: bool = False, name: str = ""
    ) -> None:
        """This also serves a photograph that cannot be opened."""
        name, workspace = name or self._require_name(), self.workspace
        if document := self.document_named(name):
            document.decide(change, continues=continues)
            return
        project = workspace.require_project()
        with naming(name):
            lookup = workspace.library.look_up(project.images / name, project)
            if not any(lookup.place.identity):
                raise RetinaError(
                    f"{lookup.file_problem}. If it was renamed, open the folder again"
                )
            with workspace.autosaver.borrowed(lookup) as claim:
                workspace.autosaver.save(claim, change(claim.latest))
        self.folder.note_lookup(name, claim.lookup)
        self.folder.decided.emit([name])

    def _show(self, name: str, outcome: Prepared | RetinaError) -> None:
        if name != self._wanted:
            return
        if is_mouse_down():
            QTimer.singleShot(RETRY_MILLISECONDS, partial(self._show, name, outcome))
            return
        self._wanted = None
        try:
            if isinstance(outcome, RetinaError):
                raise outcome
            self._open(outcome)
        except RetinaError as error:
            self.workspace.close_project_photographs()
            if name in self.folder.rows:
                self.folder.note_problem(name, str(error))
            self.workspace.show_error(f"{name}: {error}")
            self._move_to(name)

    def _open(self, prepared: Prepared) -> None:
        workspace, lookup = self.workspace, prepared.lookup
        document = workspace.document_at(lookup)
        if document:
            workspace.switch_to(document)
            self._follow_the_workspace()
            return
        twins = workspace.documents_showing(lookup)
        if twins:  # Its draft, a copy or its old name is open, and what that saves may count here.
            for twin in twins:
                workspace.close(twin)
            workspace.autosaver.flush()
            lookup = lookup.reading(lookup.place.look_again())
        from_projects = [one for one in workspace.documents if one.lookup.project]
        last = self.document or next(reversed(from_projects), None)
        workspace.show(lookup, prepared.analysis, in_place_of=last)
        workspace.canvas.look_at_all()

    def _follow_the_workspace(self) -> None:
        """A project's photograph may also be opened as a file, or dropped on the window."""
        document = self.workspace.current
        if document is None or document.lookup.project is None:
            return
        name = self.workspace.name_in_project(document.lookup)
        if name is not None and name in self.folder.rows:
            self.ready[name] = document.analysis
            self.folder.follow(document)
            self._move_to(name)
            self.advise()
        elif not self.busy and not self._has_to_search:
            self._list(document.lookup.project.folder, None, self._follow_the_workspace)

    def _move_to(self, name: str) -> None:
        self.name = name
        self.moved.emit()
        if self._has_to_search:  # This has waited, so that the first photograph came sooner.
            self._has_to_search = False
            self.folder.search_in_the_background()

    def _on_searched(self) -> None:
        document = self.workspace.current
        if document and document is self.document and document.lookup.condition == "changed":
            catalogue = self.workspace.library.catalogue(document.lookup.project)
            place = document.lookup.place._replace(catalogue=catalogue)
            if self.name and not place.earlier_photograph():  # That one was only renamed.
                self.workspace.close(document)
                self.workspace.autosaver.flush()
                self.go_to(self.name)
        elif self.name not in self.folder.rows and not self.busy:
            self._go_to_the_first()
