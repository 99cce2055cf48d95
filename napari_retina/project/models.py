"""The user's own models, and which model a project uses."""

from pathlib import Path

from napari_retina.analysis.inputs import model_id
from napari_retina.errors import naming
from napari_retina.io.atomic import write_atomically
from napari_retina.models.card import read_card, read_verified_card
from napari_retina.models.catalog import DEFAULT_MODEL, SHIPPED_MODELS, model_path
from napari_retina.project.home import data_folder
from napari_retina.project.project import Project
from napari_retina.project.versions import Versioned, read_settings, write_versioned

HISTORY_FILE = "models.json"


class ModelHistory(Versioned):
    # Each is a shipped model's name or a file in `models/`. The last is in use.
    models: tuple[str, ...] = (DEFAULT_MODEL,)


def model_in_use(*projects: Project) -> str:
    """Name the model of the first of these projects that has chosen one."""
    for project in projects:
        if (project.folder / HISTORY_FILE).exists():
            return project_models(project)[-1]
    return DEFAULT_MODEL


def project_models(project: Project) -> list[str]:
    """List those that the project has used, as names or files. The last is in use."""
    files = project.folder / "models"
    return [name if name in SHIPPED_MODELS else str(files / name) for name in _history(project)]


def title_of(model: str) -> str:
    if model in SHIPPED_MODELS:
        return model
    card = read_card(model_path(model))
    return f"{card.name} {card.date} ({model_id(model).sha256[:4]})"


def own_models() -> list[str]:
    """List the files of the user's own models, oldest first."""
    files = (data_folder() / "models").glob("[!.]*.safetensors")
    return [str(path) for path in sorted(files, key=lambda path: path.stat().st_mtime)]


def keep_model(path: Path, folder: Path | None = None) -> Path:
    """Copy a model file among the user's own, or into another folder. A bad one is refused."""
    read_verified_card(path)
    name = f"{model_id(str(path)).sha256[:16]}.safetensors"
    kept = (folder or data_folder() / "models") / name
    if not kept.exists():
        with naming(kept):
            write_atomically(kept, path.read_bytes())
    return kept


def adopt(project: Project, model: str) -> None:
    """Make a model the project's. A file is copied into the project, so that it moves with it."""
    with naming(project.folder):
        project.prepare_for_writing()
    if model not in SHIPPED_MODELS:
        model = keep_model(Path(model), project.folder / "models").name
    history = _history(project)
    if model != history[-1]:
        _write_history(project, (*history, model))


def go_back(project: Project) -> None:
    with naming(project.folder):
        project.prepare_for_writing()
    _write_history(project, _history(project)[:-1] or (DEFAULT_MODEL,))


def _history(project: Project) -> tuple[str, ...]:
    return read_settings(ModelHistory, project.folder / HISTORY_FILE).models


def _write_history(project: Project, models: tuple[str, ...]) -> None:
    path = project.folder / HISTORY_FILE
    with naming(path):
        write_versioned(path, ModelHistory(models=models))
