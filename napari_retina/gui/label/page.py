"""The tab with the main job: segment, correct, export."""

from functools import partial

from qtpy.QtCore import QSignalBlocker, Qt
from qtpy.QtWidgets import QLabel, QSlider, QWidget

from napari_retina.editing.tool import Amount
from napari_retina.editing.tools import TOOLS
from napari_retina.gui.label.click_tools import ClickTools
from napari_retina.gui.workspace import widgets
from napari_retina.gui.workspace.actions import Actions
from napari_retina.gui.workspace.hand import NAPARI_MODES, SCOPES
from napari_retina.vessels.classes import BACKGROUND, CLASS_NAMES


def _note(words: str) -> QLabel:
    """Make a label that stands at the right of a heading."""
    label = QLabel(words)
    label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    label.setMinimumWidth(max(widgets.PANEL_WIDTH // 2, label.sizeHint().width()))
    return label


class LabelPage(widgets.Page):
    def __init__(
        self, click_tools: ClickTools, actions: Actions, segmenting: QWidget, view: QWidget
    ) -> None:
        """`segmenting` goes at the top of the page, and `view` among its view options."""
        super().__init__()
        self.click_tools, self.hand = click_tools, click_tools.hand
        hand, settings = self.hand, self.hand.workspace.settings
        choice = partial(widgets.action_button, actions, checkable=True)
        self.classes = {
            label: choice(name) for label, name in enumerate(CLASS_NAMES) if label != BACKGROUND
        }
        self.as_joined = choice("as joined")
        self.tools = {name: choice(name) for name in (*TOOLS, *NAPARI_MODES)}
        commands = [name for name, tool in TOOLS.items() if tool.mouse == "none"]
        for_the_mouse = [button for name, button in self.tools.items() if name not in commands]
        scope_title = _note(f"Scope ({actions.table['scope'].key})")
        self.scope = widgets.combo_box("scope")
        self.scope.addItems(SCOPES)
        self.scope.setToolTip(actions.table["scope"].help)
        self.scope.textActivated.connect(hand.choose_scope)

        self.less, self.more = (widgets.action_button(actions, name) for name in ("less", "more"))
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setFocusPolicy(widgets.NO_FOCUS)
        self.slider.setPageStep(1)
        self.slider.valueChanged.connect(self._choose_amount)
        self.amount = QLabel()
        self.amount.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.amount.setMinimumWidth(self.fontMetrics().horizontalAdvance("over 50%  "))
        self.heading = widgets.heading("")
        self.commands = widgets.row(*(self.tools[name] for name in commands))
        self.apply = widgets.action_button(actions, "apply")
        self.apply.setText("Apply (Enter)")
        cancel = widgets.action_button(actions, "cancel")
        cancel.setText("Cancel (Esc)")
        self.deciding = widgets.row(self.apply, cancel)

        self.outlines = widgets.check_box(f"Outlines ({actions.table['outlines'].key})", False)
        self.outlines.setToolTip(actions.table["outlines"].help)
        self.outlines.clicked.connect(lambda: actions.perform("outlines"))
        colour_blind = widgets.check_box("Colour-blind", settings.colour_blind)
        colour_blind.setToolTip("Draw arteries in yellow, so that red and green need not differ.")
        colour_blind.toggled.connect(partial(setattr, settings, "colour_blind"))

        artery, vein, crossing, unknown = self.classes.values()
        self.fill(
            segmenting,
            widgets.heading("Class"),
            widgets.grid(3, artery, vein, self.as_joined, crossing, unknown),
            widgets.row(widgets.heading("Tool"), scope_title, self.scope),
            widgets.grid(3, *for_the_mouse),
            widgets.row(self.less, self.slider, self.amount, self.more),
            self.heading,
            self.commands,
            self.deciding,
            widgets.row(widgets.heading("View"), _note("Hold H to hide the labels. O enhances.")),
            widgets.row(self.outlines, view, colour_blind),
            widgets.action_row(actions, "export", "train", "compare models"),
        )
        for signal in (hand.changed, hand.view_changed):
            signal.connect(self._refresh)
        for signal in (click_tools.changed, click_tools.task.busy_changed):
            signal.connect(self._show_what_waits)
        for button in (*self.classes.values(), *self.tools.values()):
            button.clicked.connect(self._refresh)  # A refused click must not leave it pressed.
        self._refresh()
        self._show_what_waits()

    def _choose_amount(self, amount: int) -> None:
        with self.hand.workspace.reporting():
            self.click_tools.change_amount(amount - self.hand.amount)
        self._refresh()

    def _show_what_waits(self) -> None:
        """Apply and Cancel take the place of the commands, so that nothing else moves."""
        is_deciding = self.click_tools.is_waiting or self.click_tools.task.busy
        self.heading.setText("The change on show" if is_deciding else "Whole photograph")
        self.commands.setVisible(not is_deciding)
        self.deciding.setVisible(is_deciding)
        self.apply.setEnabled(self.click_tools.is_waiting)

    def _refresh(self) -> None:
        hand = self.hand
        for label, button in self.classes.items():
            button.setIcon(widgets.swatch(hand.palette[label]))
            button.setChecked(label == hand.label)
        self.as_joined.setChecked(hand.as_joined)
        for name, button in self.tools.items():
            button.setChecked(name == hand.tool)
        self.scope.setCurrentText(hand.scope)
        self.outlines.setChecked(hand.shows_outlines)

        meaning = hand.meaning_of_amount or Amount()
        self.less.setText(f"{meaning.less} (−)")
        self.more.setText(f"{meaning.more} (+)")
        self.amount.setText(meaning.describe(hand.amount))
        with QSignalBlocker(self.slider):
            self.slider.setRange(-meaning.most, meaning.most)
            self.slider.setValue(hand.amount)
