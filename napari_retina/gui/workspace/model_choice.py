"""The models on offer, and choosing among them for the window or for its project."""

from contextlib import suppress
from pathlib import Path

from qtpy.QtCore import QObject, Signal

from napari_retina.errors import RetinaError
from napari_retina.gui.workspace.workspace import Workspace
from napari_retina.models.catalog import DEFAULT_MODEL, SHIPPED_MODELS
from napari_retina.project import models


class ModelChoice(QObject):
    listed = Signal()  # The models, or the one in use, are other.

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self._earlier: list[str | None] = []  # A project keeps its own list.
        self._listed_for = self.in_use
        for signal in (workspace.switched, workspace.changed, workspace.project_changed):
            signal.connect(self._follow_the_model)
        workspace.settings_changed.connect(self._follow_the_model)

    @property
    def in_use(self) -> str:
        """The model of the photograph on show, or else the one that the project's would get."""
        if self.workspace.current:
            return self.workspace.current.analysis.segmentation.models[0]
        with suppress(RetinaError):  # Opening a photograph will say that a setting is damaged.
            options = self.workspace.settings.options()
            project = self.workspace.project
            return options.segmentation([project] if project else []).models[0]
        return DEFAULT_MODEL

    @property
    def can_go_back(self) -> bool:
        if self.workspace.project is None:
            return bool(self._earlier)
        with suppress(RetinaError):
            return len(models.project_models(self.workspace.project)) > 1
        return False

    def titles(self) -> dict[str, str]:
        """List them by name or file. One that is both the project's and the user's counts once."""
        by_title = {}
        for model in (*SHIPPED_MODELS, *models.own_models(), self.in_use):
            with suppress(RetinaError):  # It was deleted or damaged meanwhile.
                by_title[models.title_of(model)] = model
        return {model: title for title, model in by_title.items()}

    def choose(self, model: str) -> None:
        """Use a model in this window only."""
        self.workspace.settings.model = model
        if self.workspace.project:
            self.workspace.say(
                f"Using {models.title_of(model)} in this window. "
                "To make it the project's, see Models in the Train panel."
            )

    def adopt(self, model: str) -> None:
        """Make a model the project's, so that commands and other windows use it too."""
        project, settings = self.workspace.project, self.workspace.settings
        if project is None:
            self._earlier.append(settings.model)
            self._use(model, model)
        else:
            models.adopt(project, model)
            self._use(None, models.model_in_use(project))

    def go_back(self) -> None:
        project = self.workspace.project
        if project is None:
            earlier = self._earlier.pop()
            self._use(earlier, earlier or DEFAULT_MODEL)
        else:
            models.go_back(project)
            self._use(None, models.model_in_use(project))

    def keep(self, path: Path) -> str:
        """Add a model file to the user's own."""
        kept = str(models.keep_model(path))
        self.listed.emit()
        return kept

    def _use(self, in_this_window: str | None, announced: str) -> None:
        self.workspace.settings.model = in_this_window
        self.workspace.take_up_settings()
        self.listed.emit()
        title = models.title_of(announced)
        self.workspace.say(f"Now using {title}. Corrected and done images stay as they are.")

    def _follow_the_model(self) -> None:
        if self._listed_for != self.in_use:
            self._listed_for = self.in_use
            self.listed.emit()
