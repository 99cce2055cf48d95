"""When saving fails: another place for the work, offered again before the window closes."""

from pathlib import Path

from qtpy.QtCore import QEvent, QObject
from qtpy.QtWidgets import QMessageBox, QVBoxLayout, QWidget

from napari_retina.errors import RetinaError, naming
from napari_retina.gui.workspace import widgets
from napari_retina.gui.workspace.actions import Actions
from napari_retina.gui.workspace.dialogs import ask_for_folder
from napari_retina.gui.workspace.workspace import Workspace
from napari_retina.io.finding import PROJECT_FOLDER
from napari_retina.project.project import Project, is_project_folder


def save_elsewhere(workspace: Workspace) -> None:
    old = workspace.autosaver.failing
    chosen = ask_for_folder(workspace, "Choose another place for the work") if old else None
    if old is None or chosen is None:
        return
    new = _unused(chosen.resolve())
    if new.is_relative_to(old.folder):
        raise RetinaError("Choose a folder outside the one that cannot be written to.")
    is_whole = old.project is not None and is_project_folder(old.folder)
    with naming(f"Not saved to {chosen}"):
        project = Project(old.project.images if old.project else new, new)
        project.establish()
        workspace.relocate(old, project)
        if is_whole and old.is_the_folders_own:
            project.remember_place()
        workspace.follow_moves()
    workspace.require_saved()
    if is_whole:
        workspace.say(f"Now saving to {new}. Others who share the project must open it there.")
    else:
        workspace.say(
            f"Your latest work is in {new}. Later, copy the files of its decisions and labels "
            f"folders into those of {old.folder.name}."
        )


def _unused(parent: Path) -> Path:
    folder, number = parent / PROJECT_FOLDER, 1
    while folder.exists():
        number += 1
        folder = parent / f"{PROJECT_FOLDER}-{number}"
    return folder


class NotSavedNotice(QWidget):
    def __init__(self, workspace: Workspace, actions: Actions) -> None:
        super().__init__()
        self.text = widgets.text()
        self.text.setStyleSheet(widgets.ERROR_STYLE)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.text)
        layout.addWidget(widgets.action_button(actions, "save elsewhere"))
        workspace.saving_problem.connect(self._show_problem)
        self.hide()

    def _show_problem(self, problem: str) -> None:
        self.text.setText(f"Not saved: {problem}. Your work is still in memory.")
        self.setVisible(bool(problem))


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
        while self.workspace.autosaver.problem:
            answer = QMessageBox.warning(
                self.window,
                "Work is not saved",
                f"Saving failed: {self.workspace.autosaver.problem}.\n"
                "Save your work in another place?",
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
