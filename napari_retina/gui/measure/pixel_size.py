"""Setting the pixel size: a project's, or that of a photograph outside any project."""

from functools import partial
from pathlib import Path

from napari_retina.errors import RetinaError
from napari_retina.gui.workspace.workspace import Workspace
from napari_retina.io.pixel_sizes import check_pixel_size, parse_pixel_size
from napari_retina.project import scale
from napari_retina.project.project import Project


class PixelSizeSetter:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.task = workspace.new_task(for_the_photograph=False)

    def set(self, text: str) -> None:
        document, size = self.workspace.require_document(), None
        if text.strip():
            diameter = document.analysis.result("frame_field").diameter
            size = check_pixel_size(parse_pixel_size(text), diameter)
        project = document.lookup.project
        if project:
            scale.set_pixel_size(project, size)
            self.workspace.take_up_settings()
        else:
            document.decide(lambda annotation: annotation.deciding(pixel_size_um=size))
        whose = "The project's" if project else "This photograph's"
        shown = f"{size:g} µm" if size else "unknown"
        self.workspace.say(f"{whose} pixel size is {shown}.")

    def estimate_from_disc(self, wanted: bool) -> None:
        document = self.workspace.current
        project = document.lookup.project if document else self.workspace.project
        if project:
            scale.estimate_from_disc(project, wanted)
        self.workspace.settings.size_from_disc = wanted and project is None
        self.workspace.take_up_settings()

    def use_table(self, path: Path) -> None:
        self.task.start(partial(scale.use_size_table, self._project(), path), self._announce)

    def forget_table(self) -> None:
        scale.forget_size_table(self._project())
        self._announce(0)

    def _announce(self, count: int) -> None:
        self.workspace.take_up_settings()
        self.workspace.say(f"{count} photographs have a size from a table.")

    def _project(self) -> Project:
        document = self.workspace.current
        project = document.lookup.project if document else self.workspace.project
        if project is None:
            raise RetinaError("A table is for a folder. Type the size of a photograph on its own.")
        return project
