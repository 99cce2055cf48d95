"""Asking the user for a file or a folder."""

from pathlib import Path

from qtpy.QtWidgets import QApplication, QFileDialog

from napari_retina.errors import RetinaError, naming
from napari_retina.gui.workspace.workspace import Workspace
from napari_retina.io.finding import IMAGE_SUFFIXES

IMAGE_FILTER = "Images ({});;All files (*)".format(
    " ".join(f"*{suffix} *{suffix.upper()}" for suffix in IMAGE_SUFFIXES)
)
TABLE_FILTER = "Tables (*.csv *.tsv *.txt *.xlsx *.xls *.ods);;All files (*)"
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


def ask_for_destination(workspace: Workspace, title: str, name: str) -> Path | None:
    """Ask for a file with the suffix of the suggested `name`."""
    suffix, suggestion = Path(name).suffix, _nearby_folder(workspace) / name
    chosen, _ = QFileDialog.getSaveFileName(
        QApplication.activeWindow(), title, str(suggestion), f"{suffix[1:].upper()} (*{suffix})"
    )
    if not chosen:
        return None
    path = Path(chosen if chosen.lower().endswith(suffix) else chosen + suffix)
    with naming(f"Not exported to {path}"):
        if path.exists():
            originals = filter(None, (document.lookup.path for document in workspace.documents))
            if any(original.exists() and path.samefile(original) for original in originals):
                raise RetinaError("that is the photograph itself")
            if path != Path(chosen):  # The dialog did not ask about this name.
                raise RetinaError("it exists; choose it by its full name to replace it")
    return path


def _nearby_folder(workspace: Workspace) -> Path:
    source = workspace.current.lookup.path if workspace.current else None
    return source.parent if source else Path.cwd()
