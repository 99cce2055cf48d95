"""The state of one viewer: its photographs, which of them is being labelled, and their saving.

It outlives the panel, so closing and reopening the dock loses nothing.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from napari.components import ViewerModel
from napari.layers import Image, Layer
from qtpy.QtCore import QCoreApplication, QObject, Qt, QTimer, Signal
from qtpy.QtGui import QGuiApplication

from napari_retina.analysis.analysis import Analysis
from napari_retina.errors import RetinaError
from napari_retina.gui.workspace.canvas import Canvas
from napari_retina.gui.workspace.document import Document
from napari_retina.gui.workspace.histories import Histories
from napari_retina.gui.workspace.layers import REUSED, Layers
from napari_retina.gui.workspace.preferences import remembered_settings
from napari_retina.gui.workspace.tasks import LatestTask
from napari_retina.project.autosave import Autosaver
from napari_retina.project.catalogue import Catalogue
from napari_retina.project.library import Library
from napari_retina.project.lookup import Lookup
from napari_retina.project.project import Project
from napari_retina.project.results import analysis_of

SYNC_MILLISECONDS = 400
NEWS_MILLISECONDS = 2000


class Workspace(QObject):
    added = Signal(object)  # It carries a new document.
    committing = Signal()  # What is being typed must take effect now.
    switched = Signal()  # `current` is another document, or None.
    changed = Signal()  # Something that the current document's results depend on has changed.
    labels_changed = Signal()  # This comes first, if it was the labels on show.
    decided = Signal(object)  # It carries any document that has changed.
    settings_changed = Signal()
    project_changed = Signal()
    said = Signal(str, bool)  # It carries a message for the user, and whether that is an error.
    saving_problem = Signal(str)  # This is empty once saving works again.
    quitting = Signal()

    def __init__(self, viewer: ViewerModel) -> None:
        super().__init__()
        self.canvas = Canvas(viewer)
        self.settings = remembered_settings()
        self.settings.events.connect(self.take_up_settings, max_args=0)
        self.library = Library(for_a_window=True)
        self.project: Project | None = None  # This is the one whose photographs are listed.
        self.documents: list[Document] = []
        self.current: Document | None = None
        self.autosaver = Autosaver()
        self._histories = Histories()
        self._photograph_tasks: list[LatestTask] = []
        self._sync_timer, self._news_timer = QTimer(self), QTimer(self)
        self._sync_timer.timeout.connect(self._sync_and_retry)
        self._sync_timer.start(SYNC_MILLISECONDS)
        self._news_timer.timeout.connect(self._look_for_news)
        self._news_timer.start(NEWS_MILLISECONDS)
        application = QCoreApplication.instance()
        if application:
            application.aboutToQuit.connect(self._quit)

    def new_task(self, for_the_photograph: bool = True) -> LatestTask:
        """Make a task that shows its failures, and is cancelled when its subject is left."""
        task = LatestTask()
        task.failed.connect(self.show_error)
        self.quitting.connect(task.cancel)
        if for_the_photograph:
            self._photograph_tasks.append(task)
        return task

    def say(self, message: str) -> None:
        self.said.emit(message, False)

    def show_error(self, message: str) -> None:
        self.said.emit(message, True)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show bad input as a message, not a traceback."""
        try:
            yield
        except RetinaError as error:
            self.show_error(str(error))

    def require_project(self) -> Project:
        if self.project is None:
            raise RetinaError("Open a folder first.")
        return self.project

    def require_document(self) -> Document:
        """Get the current document, up to date with the brush."""
        if self.current is None:
            raise RetinaError("Open a photograph first.")
        self.current.sync()
        return self.current

    def require_labels(self) -> Document:
        document = self.require_document()
        if not document.has_labels:
            raise RetinaError("There are no labels yet. Click Segment, or paint some.")
        return document

    def require_saved(self) -> None:
        self.flush()
        if self.autosaver.problem:
            raise RetinaError(f"Your latest work is not saved: {self.autosaver.problem}.")

    def use_project(self, project: Project, library: Library) -> None:
        self.library.save_indexes()
        earlier, self.project, self.library = self.project, project, library
        self.settings.last_project = str(project.folder)
        if project != earlier:
            self.settings.model = None
            self.settings.size_from_disc = False
            self.project_changed.emit()

    def take_up_settings(self) -> None:
        """Call this after a change to the window's settings, or to a project's."""
        self._refresh_current()
        self.settings_changed.emit()

    def show(
        self,
        lookup: Lookup,
        prepared: Analysis | None = None,
        image: Image | None = None,
        in_place_of: Document | None = None,
        version: int = 0,
    ) -> Document:
        """Open a photograph in an `image` layer that has it, in another's layers, or in new ones.

        What was `prepared` for it in the background is not computed again.
        """
        self.commit_typing()
        claim = self.autosaver.open(lookup, version)
        try:
            analysis = analysis_of(claim.lookup, self.settings.options()).continuing(prepared)
            pixels = analysis.photograph.pixels
        except RetinaError:
            self.autosaver.close(claim)
            raise
        earlier = self._give_up_layers(in_place_of)
        name = lookup.path.stem if lookup.path else "photograph"
        if earlier and earlier.image.data is not pixels:
            earlier.image.data, earlier.image.name = pixels, name
        image = earlier.image if earlier else image or Image(pixels, rgb=True, name=name)
        history = self._histories.take(claim)
        document = Document(self.autosaver, claim, analysis, self.settings, history, image, earlier)
        self.documents.append(document)
        document.changed.connect(self._on_changed)
        self.added.emit(document)
        self.switch_to(document)
        return document

    def reload(self, version: int = 0) -> Document:
        """Show the current photograph again, with what is stored about it by now."""
        document = self.require_document()
        self.require_saved()
        self.release(document)
        self.autosaver.flush()
        self.canvas.remove(document.layers.all()[1:])
        return self.show(document.lookup, document.analysis, document.layers.image, version=version)

    def name_in_project(self, lookup: Lookup) -> str | None:
        """Give a photograph's name in the open project, or None if it is from elsewhere."""
        project, path = self.project, lookup.path
        if project is None or path is None or lookup.project is None:
            return None
        around = self.library.projects_around(path.parent, project)
        is_ours = project in around and lookup.project in around
        return around[project] + path.name if is_ours else None

    def document_at(self, lookup: Lookup) -> Document | None:
        key = lookup.place.key
        return next((one for one in self.documents if one.lookup.place.key == key), None)

    def documents_showing(self, lookup: Lookup) -> list[Document]:
        """List those with the same pixels, under whatever name."""
        key = lookup.photograph.key
        return [one for one in self.documents if one.lookup.photograph.key == key]

    def document_of(self, layer: Layer | None) -> Document | None:
        return next((one for one in self.documents if layer in one.layers), None)

    def follow(self, layer: Layer | None) -> None:
        """Switch to the photograph that a layer belongs to, if it belongs to one."""
        document = self.document_of(layer)
        if document:
            self.switch_to(document)

    def switch_to(self, document: Document | None) -> None:
        if document is self.current:
            return
        self.commit_typing()
        self._sync_all()
        for task in self._photograph_tasks:
            task.cancel()
        if document:
            with self.reporting():
                document.refresh()
        self.current = document
        self.canvas.show_only(document, self.documents)
        self.switched.emit()

    def show_labels(self) -> None:
        assert self.current is not None
        self.canvas.show_labels(self.current)

    def release(self, document: Document) -> None:
        """Close a document, but leave its layers."""
        self._forget(document)
        if document is self.current:
            self.switch_to(None)

    def close(self, document: Document) -> None:
        if document in self.documents:
            self.release(document)
            self.canvas.remove(document.layers.all())

    def close_project_photographs(self) -> None:
        for document in [one for one in self.documents if one.lookup.project]:
            self.close(document)

    def relocate(self, old: Catalogue, new: Project) -> None:
        """Copy a project, or the drafts, and save there from now on."""
        self._sync_all()
        self.autosaver.move(old, new)

    def follow_moves(self) -> None:
        """Go on in the folders that this window, or another, has saved projects to."""
        while self.autosaver.moves:
            old, new = self.autosaver.moves.pop(0)
            project = new if old and old == self.project else self.project
            if project:
                self.use_project(project, Library(for_a_window=True))
            self.take_up_settings()

    def commit_typing(self) -> None:
        if self.current in self.documents:
            self.committing.emit()

    def flush(self) -> None:
        self.commit_typing()
        self._sync_all()
        self.autosaver.flush()
        self.follow_moves()
        self.library.save_indexes()

    def _give_up_layers(self, document: Document | None) -> Layers | None:
        """Close a document, and return its layers if another photograph can take them over."""
        if document is None or document not in self.documents:
            return None
        layers = document.layers
        if not layers.image.rgb or layers.image.source.path:  # The user added that layer.
            self.close(document)
            return None
        self._forget(document)
        unwanted = [layer for name, layer in layers.derived.items() if name not in REUSED]
        self.canvas.remove_soon(unwanted)
        return layers

    def _forget(self, document: Document) -> None:
        self.commit_typing()
        with self.reporting():
            document.close()
        self._histories.keep(document.claim, document.history)
        self.documents.remove(document)

    def _sync_all(self) -> None:
        for document in self.documents:
            with self.reporting():
                document.sync()

    def _refresh_current(self) -> None:
        if self.current:
            with self.reporting():
                self.current.refresh()

    def _sync_and_retry(self) -> None:
        self._sync_all()
        self.follow_moves()
        self.saving_problem.emit(self.autosaver.problem)
        if self.autosaver.problem:
            self.autosaver.retry()
        while self.autosaver.conflicts:
            name = self.autosaver.conflicts.pop() or "the last photograph"
            self.show_error(f"Other work on {name} arrived as you changed it. Both are kept.")

    def _look_for_news(self) -> None:
        """Another window or a sync client may have written to the project."""
        self._refresh_current()
        is_idle = not self.autosaver.problem and not is_mouse_down()
        if self.current and self.current.claim.has_news and is_idle:
            with self.reporting():
                lookup = self.reload().lookup
                if not lookup.problem:
                    self.say("Other work on this photograph has arrived, and is on show.")
        self.autosaver.look_for_news()

    def _on_changed(self, shows_other_labels: bool) -> None:
        document = self.sender()
        self.decided.emit(document)
        if document is self.current:
            if shows_other_labels:
                self.labels_changed.emit()
            self.changed.emit()

    def _quit(self) -> None:
        self._sync_timer.stop()
        self._news_timer.stop()
        self.quitting.emit()
        self.flush()


def is_mouse_down() -> bool:
    """Replacing the labels then would send the rest of a brush stroke to the wrong ones."""
    return QGuiApplication.mouseButtons() != Qt.MouseButton.NoButton
