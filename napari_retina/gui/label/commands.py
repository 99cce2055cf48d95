"""Undo, redo, peeking under the labels, and exporting those of one photograph."""

from collections.abc import Iterator
from pathlib import Path

from napari_retina.errors import naming
from napari_retina.gui.label.click_tools import ClickTools
from napari_retina.gui.workspace.dialogs import ask_for_destination
from napari_retina.gui.workspace.layers import ENHANCED, LABEL_OPACITY
from napari_retina.gui.workspace.workspace import Workspace
from napari_retina.io.labels import write_labels


def undo(workspace: Workspace, click_tools: ClickTools) -> None:
    """A change under way is the last thing that the user did, so it goes before any decision."""
    if click_tools.is_under_way:
        click_tools.step_back()
    else:
        workspace.say("Undone." if workspace.require_document().undo() else "Nothing to undo.")


def redo(workspace: Workspace) -> None:
    workspace.say("Redone." if workspace.require_document().redo() else "Nothing to redo.")


def peek(workspace: Workspace) -> Iterator[None]:
    """Hide the labels until the generator resumes, which is when the key is released."""
    ours = workspace.require_document().layers
    drawn = [layer for name, layer in ours.derived.items() if not name.startswith(ENHANCED)]
    layers = [ours.labels, *drawn]
    # An opacity is still zero if the last release went to another window.
    opacities = [layer.opacity or LABEL_OPACITY for layer in layers]
    for layer in layers:
        layer.opacity = 0
    yield
    for layer, opacity in zip(layers, opacities, strict=True):
        layer.opacity = opacity


def export_labels(workspace: Workspace) -> None:
    document = workspace.require_labels()
    labels, name = document.labels, f"{Path(document.layers.image.name).name}_labels.png"
    path = ask_for_destination(workspace, "Export labels in RITE colours", name)
    if path:
        with naming(f"Not exported to {path}"):
            write_labels(path, labels)
        workspace.say(f"Exported {path.name}.")
