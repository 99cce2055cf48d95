"""The models on offer, and which of them the project uses."""

from contextlib import suppress
from pathlib import Path

from qtpy.QtCore import QObject, Signal

from napari_retina.errors import RetinaError
from napari_retina.gui.lookahead import Lookahead
from napari_retina.models.catalog import SHIPPED_MODELS
from napari_retina.store import models


class ModelChoice(QObject):
    listed = Signal()  # the models, or the one in use, are other

    def __init__(self, lookahead: Lookahead) -> None:
        super().__init__()
        self.lookahead, self.folder = lookahead, lookahead.folder
        self.segmenter, self.workspace = lookahead.segmenter, self.folder.workspace
        self._earlier: list[str] = []  # without a project, which keeps its own list
        self.folder.opened.connect(self._use_the_projects)
        self.workspace.relocated.connect(self._use_the_projects)

    def titles(self) -> dict[str, str]:
        """By name or file. A model that is both the project's and the user's counts once."""
        by_title = {}
        for model in (*SHIPPED_MODELS, *models.own_models(), self.segmenter.model):
            with suppress(RetinaError):  # deleted or damaged meanwhile
                by_title[models.title_of(model)] = model
        return {model: title for title, model in by_title.items()}

    @property
    def can_go_back(self) -> bool:
        if self.folder.project is None:
            return bool(self._earlier)
        with suppress(RetinaError):
            return len(models.project_models(self.folder.project)) > 1
        return False

    def choose(self, model: str) -> None:
        """For this window only."""
        self.segmenter.model = model
        self.listed.emit()

    def adopt(self, model: str) -> None:
        if self.folder.project is None:
            self._earlier.append(self.segmenter.model)
            self.choose(model)
        else:
            for step in (self.segmenter.model, model):  # the first is what Go back returns to
                models.adopt(self.folder.project, step)
            self._use_the_projects()
        self._announce()

    def go_back(self) -> None:
        if self.folder.project is None:
            self.choose(self._earlier.pop())
        else:
            models.go_back(self.folder.project)
            self._use_the_projects()
        self._announce()

    def import_file(self, path: Path) -> str:
        kept = str(models.keep_model(path))
        self.listed.emit()
        return kept

    def _use_the_projects(self) -> None:
        if self.folder.project is not None:
            with self.workspace.reporting():
                self.choose(models.project_models(self.folder.project)[-1])
            self.lookahead.look_again()

    def _announce(self) -> None:
        title = models.title_of(self.segmenter.model)
        self.workspace.say(f"Now using {title}. Corrected and done images stay as they are.")
