"""The tool in the user's hand, with the class and the scope that it uses."""

from collections.abc import Iterator
from typing import get_args

from qtpy.QtCore import QObject, Signal

from napari_retina.editing.tool import Scope
from napari_retina.editing.tools import TOOLS
from napari_retina.gui.workspace.palettes import COLOUR_BLIND, STANDARD, Palette, label_colormap
from napari_retina.gui.workspace.workspace import Workspace
from napari_retina.vessels.classes import ARTERY

# These tools are napari's own, each with its name for the mode.
NAPARI_MODES = {"pan": "pan_zoom", "brush": "paint", "erase": "erase"}
SCOPES: tuple[Scope, ...] = get_args(Scope)


class Hand(QObject):
    """It follows napari's own layer controls as well as driving them."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.tool = "pan"
        self.label = ARTERY
        self.scope: Scope = "vessel"
        self.is_panning = False
        workspace.switched.connect(self._on_switched)
        workspace.settings.events.colour_blind.connect(self._recolour, max_args=0)

    @property
    def palette(self) -> Palette:
        return COLOUR_BLIND if self.workspace.settings.colour_blind else STANDARD

    def choose_tool(self, tool: str) -> None:
        self.workspace.require_document()
        self.workspace.show_labels()
        self.tool, self.is_panning = tool, False
        self._drive_layer()

    def put_down(self, tool: str) -> None:
        if self.tool == tool:
            self.tool = "pan"
            self._drive_layer()

    def choose_class(self, label: int) -> None:
        """A tool that has no use for a class gives way to the nearest one that has."""
        self.label = label
        if self.tool in NAPARI_MODES:
            self.choose_tool("brush")
        elif self.tool in TOOLS and TOOLS[self.tool].uses_class:
            self.choose_tool(self.tool)
        else:
            self.choose_tool("relabel")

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

    def _on_switched(self) -> None:
        document = self.workspace.current
        if document:
            document.layers.labels.colormap = label_colormap(self.palette)
            self._drive_layer()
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
            self.tool = tool_of_mode.get(layer.mode, "pan")
        self.changed.emit()
