"""Actions that ask the user for a file."""

from pathlib import Path

from qtpy.QtWidgets import QApplication, QFileDialog

from napari_retina.errors import RetinaError, naming
from napari_retina.gui.document import Document
from napari_retina.gui.workspace import Workspace
from napari_retina.io.finding import IMAGE_SUFFIXES
from napari_retina.io.labels import write_labels

IMAGE_FILTER = "Images ({});;All files (*)".format(
    " ".join(f"*{suffix} *{suffix.upper()}" for suffix in IMAGE_SUFFIXES)
)
MODEL_FILTER = "Models (*.safetensors);;All files (*)"


def ask_for_file(workspace: Workspace, title: str, kinds: str = IMAGE_FILTER) -> Path | None:
    chosen, _ = QFileDialog.getOpenFileName(
        QApplication.activeWindow(), title, str(_nearby_folder(workspace)), kinds
    )
    return Path(chosen) if chosen else None


def ask_for_folder(workspace: Workspace, title: str) -> Path | None:
    start = str(_nearby_folder(workspace))
    chosen = QFileDialog.getExistingDirectory(QApplication.activeWindow(), title, start)
    return Path(chosen) if chosen else None


def open_photograph(workspace: Workspace) -> None:
    if path := ask_for_file(workspace, "Open a photograph"):
        workspace.open_file(path)


def export_labels(workspace: Workspace) -> None:
    document = workspace.require_labels()
    # Among a project's photographs it would be taken for one.
    folder = Path.home() if document.entry.in_project else _nearby_folder(workspace)
    suggestion = folder / f"{Path(document.layer.name).name}_labels.png"
    chosen, _ = QFileDialog.getSaveFileName(
        QApplication.activeWindow(), "Export labels", str(suggestion), "PNG in RITE colours (*.png)"
    )
    if not chosen:
        return
    path = Path(chosen if chosen.lower().endswith(".png") else chosen + ".png")
    with naming(f"Not exported to {path}"):
        if path.exists():
            originals = filter(None, map(_source, workspace.documents))
            if any(original.exists() and path.samefile(original) for original in originals):
                raise RetinaError("that is the photograph itself")
            if path != Path(chosen):  # the dialog did not ask about this name
                raise RetinaError("it exists; choose it by its full name to replace it")
        write_labels(path, workspace.require_document().labels)
    workspace.say(f"Exported {path.name}.")


def _source(document: Document) -> Path | None:
    path = document.layer.metadata.get("path") or document.layer.source.path
    return Path(path) if path else None


def _nearby_folder(workspace: Workspace) -> Path:
    source = _source(workspace.current) if workspace.current else None
    return source.parent if source else Path.cwd()
