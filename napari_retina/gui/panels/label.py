"""The tab with the main job: segment, correct, export."""

from qtpy.QtWidgets import QLabel

from napari_retina.gui.actions import ACTIONS
from napari_retina.gui.app import App
from napari_retina.gui.palettes import COLOUR_BLIND
from napari_retina.gui.panels import widgets
from napari_retina.gui.panels.segment import SegmentControls
from napari_retina.gui.tools import CLICK_TOOLS, NAPARI_MODES, SCOPES
from napari_retina.vessels.classes import CLASS_NAMES


class LabelPage(widgets.Page):
    def __init__(self, app: App) -> None:
        super().__init__()
        self.app = app
        self.segmenting = SegmentControls(app)
        self.classes = {
            label: widgets.action_button(app, name, checkable=True)
            for label, name in enumerate(CLASS_NAMES)
            if label
        }
        self.tools = {
            name: widgets.action_button(app, name, checkable=True)
            for name in (*CLICK_TOOLS, *NAPARI_MODES)
        }
        self.scope = widgets.combo_box("scope")
        self.scope.addItems(SCOPES)
        self.scope.setToolTip(ACTIONS["scope"].help)
        self.scope.textActivated.connect(app.tools.choose_scope)
        self.colour_blind = widgets.check_box(
            "Colour-blind safe", app.tools.palette is COLOUR_BLIND
        )
        self.colour_blind.toggled.connect(app.tools.use_colour_blind_palette)
        self.probabilities = widgets.check_box("Probabilities", app.segmenter.shows_probabilities)
        self.probabilities.toggled.connect(app.segmenter.show_probabilities)

        self.fill(
            self.segmenting,
            widgets.heading("Class"),
            widgets.grid(2, *self.classes.values()),
            widgets.heading("Tool"),
            widgets.grid(3, *self.tools.values()),
            widgets.row(QLabel(f"Scope ({ACTIONS['scope'].key})"), self.scope),
            widgets.heading("View"),
            widgets.row(self.colour_blind, self.probabilities),
            widgets.text("Hold H to hide the labels. O enhances the view."),
            widgets.row(*(widgets.action_button(app, name) for name in ("export", "train"))),
        )
        app.tools.changed.connect(self._refresh)
        for button in (*self.classes.values(), *self.tools.values()):
            button.clicked.connect(self._refresh)  # a refused click must not leave it pressed
        self._refresh()

    def _refresh(self) -> None:
        tools = self.app.tools
        for label, button in self.classes.items():
            button.setIcon(widgets.swatch(tools.palette[label]))
            button.setChecked(label == tools.label)
        for name, button in self.tools.items():
            button.setChecked(name == tools.tool)
        self.scope.setCurrentText(tools.scope)
