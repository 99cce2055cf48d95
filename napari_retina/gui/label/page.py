"""The tab with the main job: segment, correct, export."""

from functools import partial

from qtpy.QtWidgets import QLabel, QWidget

from napari_retina.editing.tools import TOOLS
from napari_retina.gui.workspace import widgets
from napari_retina.gui.workspace.actions import Actions
from napari_retina.gui.workspace.hand import NAPARI_MODES, SCOPES, Hand
from napari_retina.vessels.classes import BACKGROUND, CLASS_NAMES


class LabelPage(widgets.Page):
    def __init__(self, hand: Hand, actions: Actions, segmenting: QWidget, view: QWidget) -> None:
        """`segmenting` goes at the top of the page, and `view` among its view options."""
        super().__init__()
        self.hand, settings = hand, hand.workspace.settings
        self.classes = {
            label: widgets.action_button(actions, name, checkable=True)
            for label, name in enumerate(CLASS_NAMES)
            if label != BACKGROUND
        }
        self.tools = {
            name: widgets.action_button(actions, name, checkable=True)
            for name in (*TOOLS, *NAPARI_MODES)
        }
        self.scope = widgets.combo_box("scope")
        self.scope.addItems(SCOPES)
        self.scope.setToolTip(actions.table["scope"].help)
        self.scope.textActivated.connect(hand.choose_scope)
        colour_blind = widgets.check_box("Colour-blind safe", settings.colour_blind)
        colour_blind.toggled.connect(partial(setattr, settings, "colour_blind"))

        self.fill(
            segmenting,
            widgets.heading("Class"),
            widgets.grid(2, *self.classes.values()),
            widgets.heading("Tool"),
            widgets.grid(3, *self.tools.values()),
            widgets.row(QLabel(f"Scope ({actions.table['scope'].key})"), self.scope),
            widgets.heading("View"),
            widgets.row(colour_blind, view),
            widgets.text("Hold H to hide the labels. O enhances the view."),
            widgets.action_row(actions, "export", "train"),
        )
        hand.changed.connect(self._refresh)
        for button in (*self.classes.values(), *self.tools.values()):
            button.clicked.connect(self._refresh)  # A refused click must not leave it pressed.
        self._refresh()

    def _refresh(self) -> None:
        for label, button in self.classes.items():
            button.setIcon(widgets.swatch(self.hand.palette[label]))
            button.setChecked(label == self.hand.label)
        for name, button in self.tools.items():
            button.setChecked(name == self.hand.tool)
        self.scope.setCurrentText(self.hand.scope)
