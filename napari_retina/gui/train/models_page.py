"""The tab that lists the models, and imports and exports them."""

from collections.abc import Callable

from qtpy.QtWidgets import QPushButton

from napari_retina.errors import naming
from napari_retina.gui.workspace import widgets
from napari_retina.gui.workspace.dialogs import MODEL_FILTER, ask_for_destination, ask_for_file
from napari_retina.gui.workspace.model_choice import ModelChoice
from napari_retina.io.atomic import write_atomically
from napari_retina.models.card import ModelCard, read_card
from napari_retina.models.catalog import model_path


def _describe(card: ModelCard) -> str:
    parent = f"{card.parent.name} ({card.parent.sha256[:4]})" if card.parent else "none"
    scores = ", ".join(f"{name} {value:.3f}" for name, value in card.validation.items())
    lines = [
        f"Architecture: {card.design.architecture}",
        f"Parent: {parent}",
        f"Trained: {card.date}, {card.steps} steps",
        f"Validation: {scores or 'none'}",
        "Data:",
    ]
    for dataset in card.training_data:
        terms = f" ({dataset.terms})" if dataset.terms else ""
        lines.append(f"  {dataset.name}, {dataset.images} images. {dataset.credit}{terms}")
    return "\n".join(lines)


class ModelsPage(widgets.Page):
    def __init__(self, models: ModelChoice) -> None:
        super().__init__()
        self.models = models
        self.workspace = models.workspace
        self._listed_models: list[str] = []
        self.table = widgets.table("Model", "")
        self.table.itemSelectionChanged.connect(self._show_card)
        self.card = widgets.text()
        self.back = self._button("Go back", "", self.models.go_back)
        use = self._button("Use this model", "Only unedited images are segmented again.", self._use)
        files = widgets.row(
            self._button("Import…", "Add a model file to this list.", self._import),
            self._button("Export…", "One file, which names no image and no path.", self._export),
        )
        self.fill(self.table, widgets.row(use, self.back), files, self.card)
        self.models.listed.connect(self._refresh)
        self._refresh()

    def _button(self, title: str, tooltip: str, action: Callable[[], None]) -> QPushButton:
        return widgets.reporting_button(self.workspace, title, action, tooltip)

    @property
    def _selected_model(self) -> str:
        return self._listed_models[max(0, self.table.currentIndex().row())]

    def _refresh(self) -> None:
        titles = self.models.titles()
        in_use = self.models.in_use
        self._listed_models = list(titles)
        rows = [(title, "in use" if model == in_use else "") for model, title in titles.items()]
        widgets.fill_table(self.table, rows)
        if in_use in titles:
            row = self._listed_models.index(in_use)
            self.table.setCurrentItem(self.table.topLevelItem(row))
        can_go_back = self.models.can_go_back
        tooltip = "To the previous model." if can_go_back else "No other model has been used yet."
        self.back.setEnabled(can_go_back)
        self.back.setToolTip(tooltip)

    def _show_card(self) -> None:
        with self.workspace.reporting():
            card = read_card(model_path(self._selected_model))
            self.card.setText(_describe(card))

    def _use(self) -> None:
        self.models.adopt(self._selected_model)

    def _import(self) -> None:
        path = ask_for_file(self.workspace, "Import a model", MODEL_FILTER)
        if path:
            self.models.keep(path)
            self.workspace.say(f"Imported {path.name}.")

    def _export(self) -> None:
        path = ask_for_destination(self.workspace, "Export the model", "model.safetensors")
        if path:
            with naming(path):
                write_atomically(path, model_path(self._selected_model).read_bytes())
            self.workspace.say(f"Exported {path.name}.")
