"""What an analysis starts from, besides a person's decisions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from napari_retina.io.fingerprints import Stamp, file_sha256, key_of, pixel_id, stamp_of
from napari_retina.models.card import ModelId, read_card, read_verified_card
from napari_retina.models.catalog import DEFAULT_MODEL, SHIPPED_MODELS, model_path


@dataclass(eq=False)
class Photograph:
    """Pixels that are read only if a result needs them, and the key that stands for them."""

    key: str
    read: Callable[[], np.ndarray]
    loaded: np.ndarray | None = None

    @classmethod
    def of(cls, pixels: np.ndarray) -> Self:
        return cls(pixel_id(pixels), pixels.view, pixels)

    @property
    def pixels(self) -> np.ndarray:
        if self.loaded is None:
            self.loaded = self.read()
        return self.loaded

    def __getstate__(self) -> dict[str, Any]:
        """Let another machine read the file itself."""
        return vars(self) | {"loaded": None}


@dataclass(frozen=True)
class Segmentation:
    """How labels are predicted. It holds names and not weights, so it is cheap to pass on."""

    models: tuple[str, ...] = (DEFAULT_MODEL,)
    flips: bool = False
    device: str = "auto"
    checks: bool = True  # A picture that seems to be no fundus photograph is refused.

    @property
    def model_ids(self) -> tuple[ModelId, ...]:
        return tuple(map(model_id, self.models))

    @property
    def key(self) -> str:
        """The device is left out, as devices differ only in their rounding."""
        return key_of([model.sha256 for model in self.model_ids], self.flips, self.checks)


class PixelSizes(NamedTuple):
    """What each source says about a photograph, in micrometres. The first that speaks counts."""

    table: float | None = None
    dicom: float | None = None
    setting: float | None = None
    from_disc: bool = False  # If none speaks, the size is estimated from the disc.


def model_id(model: str) -> ModelId:
    """Of a shipped model's name, or of a model file."""
    path = model_path(model)
    return _model_id(path, stamp_of(path))


def checked_models(models: Sequence[str], device: str | None) -> tuple[str, ...]:
    """Refuse a bad model or device once, not for every photograph, and make paths absolute.

    There is no `device` to check if the models will run on other machines.
    """
    for model in models:
        read_verified_card(model_path(model))
    names = tuple(name if name in SHIPPED_MODELS else str(Path(name).resolve()) for name in models)
    if device is not None:
        from napari_retina.models.model import resolve_models  # This imports torch.

        resolve_models(names, device)
    return names


@lru_cache(maxsize=64)
def _model_id(path: Path, stamp: Stamp) -> ModelId:
    return ModelId(name=read_card(path).name, sha256=file_sha256(path))
