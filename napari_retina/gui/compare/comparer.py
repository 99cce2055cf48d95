"""Which models are compared, and their scores on the project's done photographs."""

from functools import partial

from qtpy.QtCore import QObject, Signal

from napari_retina.errors import RetinaError
from napari_retina.gui.compare.model_layers import ModelLayers
from napari_retina.gui.workspace.canvas import TRAIN_PANEL
from napari_retina.gui.workspace.document import Document
from napari_retina.gui.workspace.hand import Hand
from napari_retina.gui.workspace.model_choice import ModelChoice
from napari_retina.project.library import Library
from napari_retina.project.listing import list_project
from napari_retina.project.model_comparison import ModelComparison, compare_models


class Comparer(QObject):
    opened = Signal()  # The user has asked for the page.
    changed = Signal()

    def __init__(self, hand: Hand, models: ModelChoice) -> None:
        super().__init__()
        self.workspace, self.models = hand.workspace, models
        self.layers = ModelLayers(hand)
        self.task = self.workspace.new_task(for_the_photograph=False)
        self.unticked: set[str] = set()  # These are titles, so a new model starts ticked.
        self.comparison: ModelComparison | None = None
        self.is_outdated = False
        self._done: set[str] = set()  # These photographs were done when the scoring began.
        self.workspace.project_changed.connect(self._forget)
        self.workspace.decided.connect(self._note_decision)

    def open(self) -> None:
        self.workspace.canvas.open_panel(TRAIN_PANEL)
        self.opened.emit()

    def ticked(self) -> dict[str, str]:
        """Give the titles of the models to compare, by model."""
        titles = self.models.titles()
        ticked = {model: title for model, title in titles.items() if title not in self.unticked}
        if not ticked:
            raise RetinaError("Tick at least one model.")
        return ticked

    def make_layers(self) -> None:
        self.layers.make(self.ticked())

    def look_at(self, title: str | None) -> None:
        """Show a model's layer, which is made if need be, or with None the user's labels."""
        if title is None or title in self.layers.labels:
            self.layers.task.cancel()
            self.layers.show(title)
        else:
            titles = self.models.titles()
            self.layers.make({model: one for model, one in titles.items() if one == title})

    def score(self, only_unseen: bool) -> None:
        project, settings = self.workspace.require_project(), self.workspace.settings
        self.workspace.require_saved()
        models = list(self.ticked())
        work = partial(
            compare_models, project, models, only_unseen, settings.flips, settings.device
        )
        self._forget()
        listed = list_project(Library(), project)
        self._done = {name for name, row in listed.items() if row.state == "done"}
        self.task.start(work, self._arrive)

    def _arrive(self, comparison: ModelComparison) -> None:
        self.comparison = comparison
        self.changed.emit()

    def _forget(self) -> None:
        self.task.cancel()
        self.comparison, self.is_outdated = None, False
        self.changed.emit()

    def _note_decision(self, document: Document) -> None:
        """Notice a photograph that joins or leaves the done ones. Any edit makes it leave."""
        name = self.workspace.name_in_project(document.lookup)
        if name is None or self.is_outdated or not (self.comparison or self.task.busy):
            return
        if (document.decisions.verdict == "done") != (name in self._done):
            self.is_outdated = True
            self.changed.emit()
