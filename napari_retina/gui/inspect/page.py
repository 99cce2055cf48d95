"""The tab that makes enhanced views and other layers to look at."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from magicgui.widgets import Container, create_widget
from qtpy.QtWidgets import QWidget

from napari_retina.errors import RetinaError
from napari_retina.gui.inspect.inspector import Inspector
from napari_retina.gui.workspace import widgets
from napari_retina.gui.workspace.actions import Actions
from napari_retina.gui.workspace.dialogs import IMAGE_FILTER
from napari_retina.gui.workspace.palettes import MISTAKES
from napari_retina.inspection.enhance import ENHANCEMENTS
from napari_retina.inspection.mistakes import MISTAKE_NAMES
from napari_retina.inspection.orientation import orientation_responses
from napari_retina.inspection.settings import settings_of
from napari_retina.inspection.skeletons import soft_skeletons
from napari_retina.vessels.scores import Scores

ENHANCEMENT_TITLES = {
    "vessels": "Vessel enhancement",
    "illumination": "Illumination correction",
    "msrcr": "MSRCR",
    "clahe": "CLAHE",
}


def _fields(function: Callable[..., Any]) -> list[Any]:
    """Make an input field for each of a function's settings."""
    return [
        create_widget(setting.default, setting.annotation, name)
        for name, setting in settings_of(function).items()
    ]


def _boolean_field(name: str, label: str, no: str, yes: str) -> Any:
    """Make a drop-down list that chooses between False and True, under these two titles."""
    choices = {"choices": [(no, False), (yes, True)]}
    return create_widget(False, name=name, label=label, widget_type="ComboBox", options=choices)


class InspectPage(widgets.Page):
    def __init__(self, inspector: Inspector, actions: Actions) -> None:
        super().__init__()
        self.inspector = inspector
        self.workspace = inspector.workspace

        filters = _boolean_field("learned", "filters", "analytic", "learned by AVTopoNet")
        source = _boolean_field("from_probabilities", "from", "current labels", "probabilities")
        reference = create_widget(
            annotation=Path, name="reference", options={"filter": IMAGE_FILTER}
        )
        # Each view has a title, a function that shows it, and the fields of its form.
        views: list[tuple[str, Callable[..., None], list[Any]]] = [
            (title, partial(inspector.enhance, method), _fields(ENHANCEMENTS[method]))
            for method, title in ENHANCEMENT_TITLES.items()
        ]
        views += [
            ("Orientations", inspector.orientations, [filters, *_fields(orientation_responses)]),
            ("Soft skeletons", inspector.skeletons, [source, *_fields(soft_skeletons)]),
            ("Centreline cost map", inspector.cost_map, []),
            ("Compare with a reference", self._compare, [reference]),
        ]
        self.views = {title: (run, Container(widgets=fields)) for title, run, fields in views}

        self.choice = widgets.combo_box("view")
        self.choice.addItems(self.views)
        self.choice.currentTextChanged.connect(self._show_form)
        show = widgets.button("Show", "Make the layer, or update it.")
        show.clicked.connect(self._run)
        self.scores = widgets.text()
        legend = [widgets.legend(colour, MISTAKE_NAMES[kind]) for kind, colour in MISTAKES.items()]
        self.comparison: QWidget = widgets.column(widgets.row(*legend), self.scores)
        self.comparison.hide()

        forms = [form.native for _, form in self.views.values()]
        flip = widgets.action_button(actions, "flip")
        self.fill(self.choice, *forms, show, flip, self.comparison)
        self._show_form()
        inspector.scored.connect(self._show_scores)
        self.workspace.switched.connect(self.comparison.hide)

    def _show_form(self) -> None:
        for title, (_, form) in self.views.items():
            form.native.setVisible(title == self.choice.currentText())

    def _run(self) -> None:
        run, form = self.views[self.choice.currentText()]
        focused = self.focusWidget()
        if focused:
            focused.clearFocus()  # A number field would swallow the labelling keys.
        with self.workspace.reporting():
            run(**form.asdict())

    def _compare(self, reference: Path) -> None:
        if reference.is_dir():
            raise RetinaError("Choose the reference label file first.")
        self.inspector.compare(reference)

    def _show_scores(self, scores: Scores) -> None:
        lines = [f"{value:.4f}  {name}" for name, value in scores.items() if not math.isnan(value)]
        self.scores.setText("\n".join(lines))
        self.comparison.show()
