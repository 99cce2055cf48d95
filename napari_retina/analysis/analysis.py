"""The results of one photograph, each computed when it is asked for and never handed out stale."""

import hashlib
import threading
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from napari_retina.analysis.decisions import Annotation, Decisions, PackedLabels
from napari_retina.analysis.inputs import Photograph, PixelSizes, Segmentation
from napari_retina.analysis.result import Result
from napari_retina.analysis.results import MODULES, declared
from napari_retina.errors import RetinaError
from napari_retina.io.fingerprints import key_of
from napari_retina.models.catalog import LANDMARK_MODEL
from napari_retina.progress import Progress, ignore_progress

if TYPE_CHECKING:
    from napari_retina.measures.measurement import Measurement

# A change to any code in these packages makes every cached result stale.
COMPUTING_PACKAGES = ("analysis", "imaging", "io", "measures", "models", "vessels")
SETTINGS = ("segmentation", "pixel_sizes", "widths", "dicom_eye")


class Cache:
    """Where results are kept between runs. This one keeps none; a project has one that does."""

    def read(self, photograph: str, result: Result, key: str) -> bytes | None:
        return None

    def wants(self, result: Result) -> bool:
        return False

    def write(self, photograph: str, result: Result, key: str, content: bytes) -> None:
        """Keep a result, if that is possible."""


class Memory:
    """The newest value of each result, shared by the analyses that follow one photograph."""

    def __init__(self) -> None:
        self.values: dict[str, tuple[str, Any]] = {}  # Each name has its key and its value.
        # A thread waits for a result that another is computing, and does not compute it too.
        self.locks: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Memory, ()


@dataclass(frozen=True, eq=False)
class Analysis:
    """A photograph with its decisions and settings, which gives every result of them.

    Get one from `analyse`. Its inputs never change, so any thread may ask it.

    Attributes
    ----------
    labels : (rows, cols) ndarray of uint8
        The labels that count: those that a person made or approved, or else the prediction's.
    measurement : Measurement
        The measures of those labels. A rejected or ungradable photograph has none.
    row : dict
        The photograph's row in the table of measures.
    """

    photograph: Photograph
    annotation: Annotation = field(default_factory=Annotation)
    segmentation: Segmentation = field(default_factory=Segmentation)
    pixel_sizes: PixelSizes = field(default_factory=PixelSizes)
    widths: Literal["photograph", "mask"] = "photograph"
    dicom_eye: str = ""
    name: str = ""
    decisions_from: str = ""
    problem: str = ""  # This says why it is not known which labels count.
    cache: Cache = field(default_factory=Cache)
    memory: Memory = field(default_factory=Memory)

    @property
    def decisions(self) -> Decisions:
        return self.annotation.decisions

    @property
    def labels(self) -> np.ndarray:
        return self.result("labels")

    @property
    def measurement(self) -> "Measurement":
        self.check_is_measurable()
        return self.result("measurement")

    @property
    def rejection(self) -> str:
        """Why its quality allows no figures, unless a person has approved it or asks for them."""
        quality = self.result("quality")
        is_overruled = self.decisions.verdict == "done" or not self.segmentation.checks
        return quality.cause if quality.grade == "reject" and not is_overruled else ""

    @property
    def row(self) -> dict[str, Any]:
        from napari_retina.analysis.row import row_of  # That module builds on this one.

        return row_of(self)

    def check_is_measurable(self) -> None:
        if self.problem:
            raise RetinaError(self.problem)
        if self.decisions.verdict == "ungradable":
            raise RetinaError("it is marked ungradable")
        if self.rejection:
            raise RetinaError(f"the photograph is rejected, as {self.rejection}")

    def continuing(self, earlier: "Analysis | None") -> Self:
        """Share the pixels and results of an earlier analysis, if it is of the same photograph."""
        if earlier is None or earlier.photograph.key != self.photograph.key:
            return self
        return replace(self, photograph=earlier.photograph, memory=earlier.memory)

    def key(self, name: str) -> str:
        """Name an input or a result by all that goes into it."""
        if name in MODULES:
            needs = [self.key(need) for need in declared(name).needs if need != "progress"]
            return key_of(name, code_version(), needs)
        if name == "photograph":
            return self.photograph.key
        if name == "segmentation":
            return self.segmentation.key
        if name == "labels":
            own = self._own_labels()
            return self.key("prediction") if own is None else own.sha256
        return key_of(self.result(name))

    def result(self, name: str, progress: Progress = ignore_progress) -> Any:
        """Get an input or a result: from memory, from the cache, or by computing it."""
        if name == "progress":
            return progress
        if name == "photograph":
            return self.photograph.pixels
        if name == "labels":
            own = self._own_labels()
            return self.result("prediction", progress).labels if own is None else own.array
        if name in SETTINGS:
            return getattr(self, name)
        if name in Decisions.model_fields:
            return getattr(self.decisions, name)
        if name not in MODULES:
            raise RetinaError(f"there is no result '{name}'; there are {', '.join(MODULES)}")
        with self.memory.locks[name]:
            value = self.recall(name)
            return self._compute(declared(name), progress) if value is None else value

    def peek(self, name: str) -> Any:
        """Get a result if it is in memory, and otherwise None. This never waits."""
        key, value = self.memory.values.get(name, ("", None))
        return value if key and key == self.key(name) else None

    def recall(self, name: str) -> Any:
        """Get a result if it is in memory or in the cache, and otherwise None."""
        result, value = declared(name), self.peek(name)
        if value is None and result.is_cached:
            key = self.key(name)
            content = self.cache.read(self.photograph.key, result, key)
            if content is not None:
                value = result.codec.decode(content)
                self.memory.values[name] = key, value
        return value

    def _compute(self, result: Result, progress: Progress) -> Any:
        key = self.key(result.name)
        value = result.compute(**{need: self.result(need, progress) for need in result.needs})
        if self.key(result.name) != key:
            raise RetinaError("the model's file changed while it was in use")
        self.memory.values[result.name] = key, value
        if result.is_cached and self.cache.wants(result):
            self.cache.write(self.photograph.key, result, key, result.codec.encode(value))
        return value

    def _own_labels(self) -> PackedLabels | None:
        if self.problem:
            raise RetinaError(self.problem)
        return self.annotation.labels


@cache
def code_version() -> str:
    """A digest of the source that computes results, so that nobody need remember to raise it."""
    package = Path(str(files("napari_retina")))
    digest = hashlib.sha256(LANDMARK_MODEL.read_bytes())
    for name in COMPUTING_PACKAGES:
        for source in sorted((package / name).rglob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()
