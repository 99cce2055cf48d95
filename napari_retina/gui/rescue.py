"""When saving fails: another place for the work, offered again before the window closes."""

from pathlib import Path

from qtpy.QtCore import QEvent, QObject
from qtpy.QtWidgets import QMessageBox, QWidget

from napari_retina.errors import RetinaError, naming
from napari_retina.gui.files import ask_for_folder
from napari_retina.gui.folder import Folder
from napari_retina.io.finding import PROJECT_FILE
from napari_retina.store.project import FOLDER_NAME, Project


def save_elsewhere(folder: Folder) -> None:
    workspace = folder.workspace
    old = workspace.autosaver.failing_folder
    chosen = old and ask_for_folder(workspace, "Choose another place for the work")
    if not old or not chosen:
        return
    new = _unused(chosen.resolve())
    if new.is_relative_to(old):
        raise RetinaError("Choose a folder outside the one that cannot be written to.")
    is_whole = (old / PROJECT_FILE).exists()
    with naming(f"Not saved to {chosen}"):
        project = Project(folder.images_of.get(old, new), new)
        project.establish()
        workspace.relocate(old, new)
        if is_whole:
            project.remember_place()
    workspace.require_saved()
    if is_whole:
        workspace.say(f"Now saving to {new}.")
    else:
        workspace.say(
            f"The open photographs' labels are in {new / 'corrections'}. Import them later."
        )


def _unused(parent: Path) -> Path:
    names = (FOLDER_NAME, *(f"{FOLDER_NAME}-{number}" for number in range(2, 1000)))
    return next(parent / name for name in names if not (parent / name).exists())


class CloseGuard(QObject):
    def __init__(self, window: QWidget, folder: Folder) -> None:
        super().__init__(window)
        self.window, self.folder, self.workspace = window, folder, folder.workspace
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if event is None or event.type() != QEvent.Type.Close:
            return False
        self.workspace.flush()
        buttons = QMessageBox.StandardButton
        while problem := self.workspace.autosaver.problem:
            answer = QMessageBox.warning(
                self.window,
                "Work is not saved",
                f"Saving failed: {problem}.\nSave your work in another place?",
                buttons.Save | buttons.Discard | buttons.Cancel,
            )
            if answer == buttons.Discard:
                break
            if answer != buttons.Save:
                event.ignore()
                return True
            with self.workspace.reporting():
                save_elsewhere(self.folder)
        return False
