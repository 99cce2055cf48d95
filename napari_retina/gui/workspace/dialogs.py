"""Asking the user for a file or a folder."""

from collections.abc import Sequence
from pathlib import Path

from qtpy.QtWidgets import QApplication, QFileDialog

from napari_retina.errors import RetinaError, naming
from napari_retina.gui.workspace.workspace import Workspace
from napari_retina.io.finding import IMAGE_SUFFIXES

IMAGE_PATTERNS = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in IMAGE_SUFFIXES)
IMAGE_FILTER = f"Images ({IMAGE_PATTERNS});;All files (*)"
TABLE_FILTER = "Tables (*.csv *.tsv *.txt *.xlsx *.xls *.ods);;All files (*)"
MODEL_FILTER = "Models (*.safetensors);;All files (*)"


def ask_for_file(workspace: Workspace, title: str, kinds: str = IMAGE_FILTER) -> Path | None:
    start = str(_nearby_folder(workspace))
    chosen, _ = QFileDialog.getOpenFileName(QApplication.activeWindow(), title, start, kinds)
    return Path(chosen) if chosen else None


def ask_for_folder(workspace: Workspace, title: str) -> Path | None:
    start = str(_nearby_folder(workspace))
    chosen = QFileDialog.getExistingDirectory(QApplication.activeWindow(), title, start)
    return Path(chosen) if chosen else None


def ask_for_destination(
    workspace: Workspace, title: str, name: str | Path, other_suffixes: Sequence[str] = ()
) -> Path | None:
    """Ask for a file with the suffix of the suggested `name`, or one of the others.

    A name without a folder is suggested beside the photograph.
    """
    suffixes = dict.fromkeys([Path(name).suffix, *other_suffixes])
    kinds = {f"{suffix.removeprefix('.').upper()} (*{suffix})": suffix for suffix in suffixes}
    suggestion, parent = str(_nearby_folder(workspace) / name), QApplication.activeWindow()
    chosen, kind = QFileDialog.getSaveFileName(parent, title, suggestion, ";;".join(kinds))
    if not chosen:
        return None
    has_suffix = chosen.lower().endswith(tuple(suffixes))
    path = Path(chosen if has_suffix else chosen + kinds.get(kind, Path(name).suffix))
    with naming(f"Not exported to {path}"):
        if path.exists():
            if _is_open_photograph(workspace, path):
                raise RetinaError("that is the photograph itself")
            if path != Path(chosen):  # The dialog did not ask about this name.
                raise RetinaError("it exists; choose it by its full name to replace it")
    return path


def _is_open_photograph(workspace: Workspace, path: Path) -> bool:
    for document in workspace.documents:
        original = document.lookup.path
        if original and original.exists() and path.samefile(original):
            return True
    return False


def _nearby_folder(workspace: Workspace) -> Path:
    source = workspace.current.lookup.path if workspace.current else None
    return source.parent if source else Path.cwd()
