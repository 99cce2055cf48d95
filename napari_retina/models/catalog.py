"""The models that ship with the package."""

from pathlib import Path

from napari_retina.errors import RetinaError
from napari_retina.io.images import PathLike
from napari_retina.models.networks import ARCHITECTURES

WEIGHTS = Path(__file__).parent / "weights"
DEFAULT_MODEL = "compact"
LANDMARK_MODEL = WEIGHTS / "landmarks.safetensors"
TRACER_MODEL = WEIGHTS / "tracer.safetensors"

# An architecture is offered to users once it has a weights file of its own name.
SHIPPED_MODELS = {
    name: architecture.summary
    for name, architecture in ARCHITECTURES.items()
    if (WEIGHTS / f"{name}.safetensors").is_file()
}


def model_path(name_or_file: PathLike) -> Path:
    """Find the file of a model that is given by a shipped model's name or by its path."""
    if name_or_file in SHIPPED_MODELS:
        return WEIGHTS / f"{name_or_file}.safetensors"
    if Path(name_or_file).is_file():
        return Path(name_or_file)
    names = ", ".join(SHIPPED_MODELS)
    raise RetinaError(f"there is no model '{name_or_file}': give a model file or one of {names}")
