"""Changing between a project's graders in one window."""

from contextlib import suppress
from typing import Any

from napari_retina.gui.study.walker import Walker
from napari_retina.project.graders import graders_of, read_assignment
from napari_retina.project.project import Project

SECOND_GRADER = " – second grader: "


class Graders:
    def __init__(self, walker: Walker) -> None:
        self.walker, self.workspace = walker, walker.workspace
        self.second = ""  # This names the second grader whose project is open.
        self._first = ""
        self.workspace.project_changed.connect(self._take_the_right_name)

    def switch_to(self, project: Project) -> None:
        """The last grader's labels leave the screen before anything else happens."""
        self.workspace.require_saved()
        with suppress(OSError):
            project.establish()  # It may have been copied here with the first grader's.
        self.workspace.close_project_photographs()
        self.walker.open(project.folder)

    def _take_the_right_name(self) -> None:
        """Nobody's decisions may be credited to the grader who sat here before."""
        project, settings = self.workspace.require_project(), self.workspace.settings
        with self.workspace.reporting():
            earlier, self.second = self.second, read_assignment(project).grader
            self._name_in_the_title()
            if self.second:
                if not earlier and settings.grader != self.second:
                    self._first = settings.grader
                settings.grader = self.second
            elif earlier or settings.grader in graders_of(project):
                settings.grader = self._first

    def _name_in_the_title(self) -> None:
        """Whoever comes to this window must see whose work it would change."""
        viewer: Any = self.workspace.canvas.viewer
        title = viewer.title.partition(SECOND_GRADER)[0]
        viewer.title = f"{title}{SECOND_GRADER}{self.second}" if self.second else title
