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
        project = self._project()
        if project:
            scale.set_pixel_size(project, size)
        # A size that the photograph brought from a draft gives way too.
        own_size = None if project else size
        document.decide(lambda annotation: annotation.deciding(pixel_size_um=own_size))
        self.workspace.take_up_settings()
        whose = "The project's" if project else "This photograph's"
        shown = f"{size:g} µm" if size else "unknown"
        self.workspace.say(f"{whose} pixel size is {shown}.")

    def estimate_from_disc(self, wanted: bool) -> None:
        project = self._project()
        if project:
            scale.estimate_from_disc(project, wanted)
        self.workspace.settings.size_from_disc = wanted and project is None
        self.workspace.take_up_settings()

    def use_table(self, path: Path) -> None:
        self.task.start(
            partial(scale.use_size_table, self._require_project(), path), self._announce
        )

    def forget_table(self) -> None:
        scale.forget_size_table(self._require_project())
        self._announce(0)

    def _announce(self, count: int) -> None:
        self.workspace.take_up_settings()
        self.workspace.say(f"{count} photographs have a size from a table.")

    def _project(self) -> Project | None:
        """Give the open project, unless the photograph on show is from elsewhere."""
        document = self.workspace.current
        if document and self.workspace.name_in_project(document.lookup) is None:
            return document.lookup.project
        return self.workspace.project

    def _require_project(self) -> Project:
        project = self._project()
        if project is None:
            raise RetinaError("A table is for a folder. Type the size of a photograph on its own.")
        return project
