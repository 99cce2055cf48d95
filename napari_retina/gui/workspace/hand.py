"""The tool in the user's hand, with the class, the scope and the amount that it uses."""

from collections.abc import Iterator
from typing import get_args

from qtpy.QtCore import QObject, Signal

from napari_retina.editing.tool import Amount, Scope
from napari_retina.editing.tools import TOOLS
from napari_retina.gui.workspace.palettes import COLOUR_BLIND, STANDARD, Palette, label_colormap
from napari_retina.gui.workspace.workspace import Workspace
from napari_retina.vessels.classes import ARTERY

# These tools are napari's own, each with its name for the mode.
NAPARI_MODES = {"pan": "pan_zoom", "brush": "paint", "erase": "erase"}
WIDTH = "width"
SCOPES: tuple[Scope, ...] = get_args(Scope)


class Hand(QObject):
    """It follows napari's own layer controls as well as driving them."""

    changed = Signal()
    view_changed = Signal()  # The labels are drawn in another way.

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.tool = "pan"
        self.label = ARTERY
        self.scope: Scope = "vessel"
        self.as_joined = False
        self.amount = 0
        self.shows_outlines = False
        self.is_panning = False
        self._laid_aside: str | None = None  # This tool comes back after a borrowed one.
        workspace.switched.connect(self._on_switched)
        workspace.settings.events.colour_blind.connect(self._recolour, max_args=0)

    @property
    def palette(self) -> Palette:
        return COLOUR_BLIND if self.workspace.settings.colour_blind else STANDARD

    @property
    def meaning_of_amount(self) -> Amount | None:
        return TOOLS[self.tool].amount if self.tool in TOOLS else None

    def choose_tool(self, tool: str) -> None:
        if tool in TOOLS and TOOLS[tool].mouse == "none":
            self.borrow(tool)
        else:
            self._take_up(tool, laying_aside=None)

    def borrow(self, tool: str) -> None:
        """Take a tool for one use, after which `give_back` returns to the present one."""
        self._take_up(tool, laying_aside=self._laid_aside or self.tool)

    def give_back(self) -> None:
        if self._laid_aside:
            self._hold(self._laid_aside)
            self._drive_layer()

    def end_gesture(self) -> None:
        """The amount was for one gesture, unless the tool keeps it."""
        if self.amount and not (self.meaning_of_amount and self.meaning_of_amount.is_kept):
            self.amount = 0
            self.changed.emit()
        self.give_back()

    def put_down(self, tool: str) -> None:
        if self.tool == tool:
            self._hold("pan")
            self._drive_layer()

    def choose_class(self, label: int) -> None:
        """A tool that has no use for a class gives way to the nearest one that has."""
        self.label, self.as_joined = label, False
        self.give_back()
        if self.tool in NAPARI_MODES:
            self.choose_tool("brush")
        elif self.tool in TOOLS and TOOLS[self.tool].uses_class:
            self.choose_tool(self.tool)
        else:
            self.choose_tool("relabel")

    def switch_as_joined(self) -> None:
        self.as_joined = not self.as_joined
        self.changed.emit()

    def choose_amount(self, amount: int) -> None:
        """A tool that has no use for an amount gives way, for one click, to the one for widths."""
        if self.meaning_of_amount is None:
            self.borrow(WIDTH)
        most = (self.meaning_of_amount or Amount()).most
        self.amount = max(-most, min(most, amount))
        self.changed.emit()

    def switch_outlines(self) -> None:
        self.shows_outlines = not self.shows_outlines
        if self.workspace.current:
            self.workspace.current.layers.show_outlines(self.shows_outlines)
        self.view_changed.emit()

    def choose_scope(self, scope: Scope) -> None:
        self.scope = scope
        self.changed.emit()

    def next_scope(self) -> None:
        self.choose_scope(SCOPES[(SCOPES.index(self.scope) + 1) % len(SCOPES)])

    def hold_to_pan(self) -> Iterator[None]:
        self.workspace.require_document()
        self.is_panning = True
        self._drive_layer()
        yield
        self.is_panning = False
        self._drive_layer()

    def _take_up(self, tool: str, laying_aside: str | None) -> None:
        self.workspace.require_document()
        self.workspace.show_labels()
        self._hold(tool)
        self._laid_aside, self.is_panning = laying_aside, False
        self._drive_layer()

    def _hold(self, tool: str) -> None:
        if tool != self.tool:
            self.amount = 0
        self.tool, self._laid_aside = tool, None

    def _on_switched(self) -> None:
        self.end_gesture()
        document = self.workspace.current
        if document:
            document.layers.labels.colormap = label_colormap(self.palette)
            document.layers.show_outlines(self.shows_outlines)
            self._drive_layer()
            document.layers.labels.events.contour.connect(self._follow_contour)
            document.layers.labels.events.mode.connect(self._follow_layer)
            document.layers.labels.events.selected_label.connect(self._follow_layer)

    def _recolour(self) -> None:
        if self.workspace.current:
            self.workspace.current.layers.labels.colormap = label_colormap(self.palette)
        self.changed.emit()

    def _drive_layer(self) -> None:
        if self.workspace.current is None:
            return
        layer = self.workspace.current.layers.labels
        with (
            layer.events.mode.blocker(self._follow_layer),
            layer.events.selected_label.blocker(self._follow_layer),
        ):
            layer.selected_label = self.label
            layer.mode = self._mode()
        self.changed.emit()

    def _mode(self) -> str:
        return NAPARI_MODES.get("pan" if self.is_panning else self.tool, "pan_zoom")

    def _follow_layer(self) -> None:
        if self.workspace.current is None:
            return
        layer = self.workspace.current.layers.labels
        self.label = layer.selected_label
        if layer.mode != self._mode():
            tool_of_mode = {mode: tool for tool, mode in NAPARI_MODES.items()}
            self._hold(tool_of_mode.get(layer.mode, "pan"))
        self.changed.emit()

    def _follow_contour(self) -> None:
        if self.workspace.current:
            self.shows_outlines = self.workspace.current.layers.labels.contour > 0
            self.view_changed.emit()
