"""What buttons and keys do. The table itself is gui/actions.py, which knows all the features."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from napari.layers import Layer
from qtpy.QtCore import QTimer

from napari_retina.gui.workspace.workspace import Workspace

# Some X servers repeat a held key as real releases and presses. So a release counts only if no
# press follows within this time.
RELEASE_MILLISECONDS = 50
FINISHED = object()


@dataclass(frozen=True)
class Action:
    title: str
    key: str  # This is spelt as napari spells it, and is empty for none.
    help: str
    run: Callable[[Any], Iterator[None] | None]  # A generator resumes when the key is released.
    needs_a_layer: bool = True  # If not, its key also works while no photograph is on show.

    @property
    def shown_key(self) -> str:
        return re.sub("-(?=.)", "+", self.key.replace("Control", "Ctrl"))  # Minus is a key too.


class Actions:
    """Keys are bound on our layers, where they beat napari's own and leave other layers alone."""

    def __init__(self, workspace: Workspace, table: Mapping[str, Action], features: object) -> None:
        self.workspace, self.table, self._features = workspace, table, features
        self._released: dict[str, Iterator[None]] = {}  # These are the held actions about to end.
        self._releasing = QTimer(workspace.canvas)
        self._releasing.setSingleShot(True)
        self._releasing.timeout.connect(self._finish_released)
        workspace.canvas.layer_added.connect(self._bind_keys)
        for action in table.values():
            if not action.needs_a_layer:
                workspace.canvas.viewer.bind_key(action.key, self._on_key(action), overwrite=True)

    def perform(self, name: str) -> None:
        list(self._steps(self.table[name]))

    def _bind_keys(self, layer: Layer) -> None:
        for action in self.table.values():
            if action.key:
                layer.bind_key(action.key, self._on_key(action), overwrite=True)

    def _on_key(self, action: Action) -> Callable[[Layer], Iterator[None]]:
        def on_key(layer: Layer) -> Iterator[None]:
            steps = self._released.pop(action.key, None)
            if steps is None:
                self._finish_released()
                self.workspace.follow(layer)
                steps = self._steps(action)
                if next(steps, FINISHED) is FINISHED:
                    return
            yield
            self._released[action.key] = steps
            self._releasing.start(RELEASE_MILLISECONDS)

        return on_key

    def _finish_released(self) -> None:
        while self._released:
            _, steps = self._released.popitem()
            list(steps)

    def _steps(self, action: Action) -> Iterator[None]:
        with self.workspace.reporting():
            yield from action.run(self._features) or ()


def key_table(table: Mapping[str, Action]) -> str:
    """List the keys in Markdown."""
    rows = [f"| {a.shown_key} | **{a.title}** {a.help} |" for a in table.values() if a.key]
    return "\n".join(["| Key | Action |", "|---|---|", *rows]) + "\n"
