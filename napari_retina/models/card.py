"""What a model file says about itself: a JSON object in its safetensors metadata."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import numpy as np
import safetensors.numpy
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from safetensors import SafetensorError, safe_open

from napari_retina.errors import RetinaError
from napari_retina.models.networks import ARCHITECTURES

FORMAT_VERSION = 2  # Each version so far only adds choices, so earlier files need no migration.
METADATA_KEY = "napari_retina"
MOST_SHRINKING = 2.5  # A photograph shrinks by more only to stay within `largest_diameter`.

Task = Literal["vessels", "landmarks", "tracing"]


class Record(BaseModel):
    """Stored settings, where a misspelt key is an error rather than ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class Design(Record):
    """Everything but the weights that prediction needs."""

    architecture: str  # This is a name in `ARCHITECTURES`.
    options: dict[str, bool] = {}  # These switches go to the architecture's `build`.
    preprocessing: Literal["log_ratio", "high_pass", "msrcr", "clahe"]
    # The field of view is resampled to `diameter` pixels, or to more if the photograph is large.
    diameter: int = Field(ge=64, le=4096)
    largest_diameter: int | None = Field(default=None, le=4096)
    # The network has one output for each class, in this order.
    classes: tuple[Literal["artery", "vein", "vessel", "disc", "fovea", "centreline"], ...]
    threshold: float = Field(default=0.5, gt=0, lt=1)
    crossing_threshold: float = Field(default=0.6, gt=0, le=1)
    # Without a window, the network sees the whole frame at once.
    window: int | None = Field(default=None, ge=16)
    stride: int | None = Field(default=None, ge=1)

    @field_validator("architecture")
    @classmethod
    def _must_be_known(cls, architecture: str) -> str:
        if architecture not in ARCHITECTURES:
            raise ValueError(_unknown_architecture(architecture))
        return architecture

    def working_diameter(self, native: float) -> float:
        """Choose the diameter, in pixels, at which to run on a field of view `native` px wide.

        Shrinking a large photograph all the way to `diameter` would lose its thinnest vessels.
        """
        if self.largest_diameter is None:
            return self.diameter
        return max(self.diameter, min(native / MOST_SHRINKING, self.largest_diameter))

    @property
    def task(self) -> Task:
        """Whether the model labels vessels, finds the disc and the fovea, or follows clicks."""
        if "centreline" in self.classes:
            return "tracing"
        return "landmarks" if "disc" in self.classes else "vessels"

    @property
    def size_multiple(self) -> int:
        """The number that the sides of the network's input must be a multiple of."""
        return ARCHITECTURES[self.architecture].size_multiple


class DataCredit(Record):
    """A data set that a model learnt from, with its credit and its terms of use."""

    name: str
    images: int
    credit: str = ""
    terms: str = ""


class ModelId(Record):
    """A model's name and the SHA-256 of its file."""

    name: str
    sha256: str


class ModelCard(Record):
    """A model's design, and where its weights came from."""

    format_version: int = FORMAT_VERSION
    name: str
    design: Design
    training_data: tuple[DataCredit, ...] = ()
    parent: ModelId | None = None
    date: str = ""
    steps: int = 0
    validation: dict[str, float] = {}
    weights_sha256: str = ""

    @property
    def task(self) -> Task:
        """Whether the model labels vessels, finds the disc and the fovea, or follows clicks."""
        return self.design.task

    @property
    def recipe(self) -> str:
        """The name of the shipped recipe that trains such a model."""
        return "landmarks" if self.task == "landmarks" else self.design.architecture


def read_card(path: Path) -> ModelCard:
    """Read the card of a model file, without its weights."""
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
        fields = json.loads(metadata[METADATA_KEY])
        if fields["format_version"] > FORMAT_VERSION:
            raise RetinaError(f"{path} is from a newer napari-retina; upgrade to use it")
        architecture = fields["design"]["architecture"]
        if architecture not in ARCHITECTURES:
            raise RetinaError(
                f"{path}: {_unknown_architecture(architecture)}. A later release may have it"
            )
        return ModelCard.model_validate(fields)
    except (SafetensorError, OSError) as error:
        raise RetinaError(f"{path} is damaged or is not a safetensors file ({error})") from error
    except (KeyError, TypeError, json.JSONDecodeError, ValidationError) as error:
        raise RetinaError(f"{path} is not a napari-retina model") from error


def _unknown_architecture(name: str) -> str:
    return f"the architecture {name!r} is unknown; there are {', '.join(ARCHITECTURES)}"


def weights_sha256(weights: Mapping[str, np.ndarray]) -> str:
    """Hash the tensors' names and bytes, in the order of the names."""
    digest = hashlib.sha256()
    for name in sorted(weights):
        digest.update(name.encode() + weights[name].tobytes())
    return digest.hexdigest()


def read_verified_card(path: Path) -> ModelCard:
    """Read the card of a model file, and check the weights against its checksum.

    Damaged weights would otherwise load without an error, and find nothing.
    """
    card = read_card(path)
    try:
        checksum = weights_sha256(safetensors.numpy.load_file(path))
    except TypeError:
        # NumPy lacks some of the format's number types, but we never write those.
        checksum = None
    if checksum != card.weights_sha256:
        raise RetinaError(f"{path} is damaged: its weights do not match their checksum")
    return card
