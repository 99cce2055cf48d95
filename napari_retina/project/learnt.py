"""Which photographs each of the user's models has learnt from, as a score on those flatters it.

The record stays in the user's data folder. A model file is passed on, so it names no photograph.
"""

from collections.abc import Iterable
from pathlib import Path

from napari_retina.analysis.inputs import model_id
from napari_retina.errors import naming
from napari_retina.models.card import read_card
from napari_retina.models.catalog import model_path
from napari_retina.project.home import data_folder
from napari_retina.project.versions import Versioned, read_settings, write_versioned

OWN_IMAGES = "own images"  # A model's card calls the photographs of a fine-tuning job by this name.


class Learnt(Versioned):
    pixel_ids: tuple[str, ...] = ()
    is_whole: bool = True  # Otherwise an ancestor has no record.


def record_learnt(model: Path, pixel_ids: Iterable[str], parent: Path | None = None) -> None:
    """Note the photographs that a model file has learnt from, with those of its parent."""
    inherited = learnt_by(str(parent)) if parent else set()
    is_whole = parent is None or not has_unknown_past(str(parent))
    path = _record_file(str(model))
    with naming(path):
        learnt = tuple(sorted(inherited.union(pixel_ids)))
        write_versioned(path, Learnt(pixel_ids=learnt, is_whole=is_whole))


def learnt_by(model: str) -> set[str]:
    """Give the pixel ids of the photographs that a model is known to have learnt from."""
    return set(read_settings(Learnt, _record_file(model)).pixel_ids)


def has_unknown_past(model: str) -> bool:
    """Tell whether a model was fine-tuned without a record here, as on another computer."""
    record = _record_file(model)
    if record.exists():
        return not read_settings(Learnt, record).is_whole
    return any(data.name == OWN_IMAGES for data in read_card(model_path(model)).training_data)


def _record_file(model: str) -> Path:
    return data_folder() / "learnt" / f"{model_id(model).sha256[:16]}.json"
