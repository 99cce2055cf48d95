"""When saving fails: another place for the work, offered again before the window closes."""

from pathlib import Path

from qtpy.QtCore import QEvent, QObject
from qtpy.QtWidgets import QMessageBox, QWidget

from napari_retina.errors import RetinaError, naming
from napari_retina.gui.files import ask_for_folder
from napari_retina.gui.workspace import Workspace
from napari_retina.io.finding import PROJECT_FILE
from napari_retina.store.project import FOLDER_NAME, Project, open_project


def save_elsewhere(workspace: Workspace) -> None:
    old = workspace.autosaver.failing_folder
    chosen = old and ask_for_folder(workspace, "Choose another place for the work")
    if not old or not chosen:
        return
    new = _unused(chosen.resolve())
    if new.is_relative_to(old):
        raise RetinaError("Choose a folder outside the one that cannot be written to.")
    with naming(f"Not saved to {chosen}"):
        new.mkdir()
        workspace.relocate(old, new)
        if (old / PROJECT_FILE).exists():
            Project(open_project(old).images, new).establish()
    workspace.require_saved()
    workspace.say(f"Now saving to {new}.")


def _unused(parent: Path) -> Path:
    names = (FOLDER_NAME, *(f"{FOLDER_NAME}-{number}" for number in range(2, 1000)))
    return next(parent / name for name in names if not (parent / name).exists())


class CloseGuard(QObject):
    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(window)
        self.window, self.workspace = window, workspace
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
                save_elsewhere(self.workspace)
        return False
