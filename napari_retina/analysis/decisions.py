"""What a person has decided about one photograph. Nothing here is ever computed again."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import imagecodecs
import numpy as np
from pydantic import BaseModel, ConfigDict

from napari_retina.io.labels import encode_labels
from napari_retina.models.card import ModelId
from napari_retina.models.prediction import Prediction
from napari_retina.vessels.landmarks import Disc, Omission

State = Literal["new", "segmented", "in progress", "done", "ungradable"]
Unplaced = Literal["automatic", "not in view"]

# An approval covers these as well as the labels, so a change to one of them takes it back.
APPROVED_WITH_THE_LABELS = ("disc", "fovea", "left_out", "placed_edges")


class Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class LabelSource(Stored):
    """Who and what made a set of labels."""

    origin: Literal["predicted", "painted", "imported", "given"]
    models: tuple[ModelId, ...] = ()
    flips: bool = False
    file: str = ""  # The labels were imported from this file, or given in it.
    is_edited: bool = False
    editor: str = ""


class Decisions(Stored):
    """All that is decided, but for the pixels of the labels."""

    verdict: Literal["", "done", "ungradable"] = ""
    judged_by: str = ""
    why_ungradable: str = ""
    label_source: LabelSource | None = None  # Without one, the labels follow the model in use.
    note: str = ""
    disc: Disc | Unplaced = "automatic"
    fovea: tuple[float, float] | Unplaced = "automatic"
    left_out: tuple[Omission, ...] = ()
    # Each is the row and column of a point on one edge of a trunk, and those of one on the other.
    placed_edges: tuple[tuple[float, float, float, float], ...] = ()
    use_anyway: bool = False  # It is segmented and measured whatever the checks say.
    is_a_new_photograph: bool = False  # It has knowingly taken the name of a labelled one.
    dismissed: tuple[tuple[str, float, float], ...] = ()  # These are review items.
    pixel_size_um: float | None = None  # Only a photograph outside any project is given one.
    edits: int = 0
    active_seconds: float = 0

    @property
    def has_placed_landmarks(self) -> bool:
        return (self.disc, self.fovea) != ("automatic", "automatic")

    @property
    def is_its_own_photograph(self) -> bool:
        """Whether a person has said, or shown, that an earlier one of its name no longer counts."""
        return bool(self.is_a_new_photograph or self.label_source or self.verdict)

    @property
    def grader(self) -> str:
        """Who gave the verdict, or else who last edited the labels."""
        return self.judged_by or (self.label_source.editor if self.label_source else "")

    def state(self, is_segmented: bool) -> State:
        if self.verdict:
            return self.verdict
        if self.label_source or self.has_placed_landmarks or self.left_out or self.placed_edges:
            return "in progress"
        return "segmented" if is_segmented else "new"


class PackedLabels:
    """Labels that are never written to, as an array and as a PNG. Each is made when needed."""

    def __init__(self, content: np.ndarray | bytes) -> None:
        if isinstance(content, bytes):
            self.png = content
        else:
            self.array = content

    @cached_property
    def array(self) -> np.ndarray:
        return imagecodecs.png_decode(self.png)

    @cached_property
    def png(self) -> bytes:
        return encode_labels(self.array, "index")

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.png).hexdigest()

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        """Send only the PNG to another machine, as it is a hundredth of the array."""
        return PackedLabels, (self.png,)


@dataclass(frozen=True)
class Annotation:
    """A snapshot of the decisions and the labels that a person made or approved.

    Each method returns a new one, so any thread may read it.
    """

    decisions: Decisions = field(default_factory=Decisions)
    labels: PackedLabels | None = None

    def deciding(self, **changes: Any) -> Self:
        """Change fields of the decisions. A change to what was approved takes "done" back."""
        changed = replace(self, decisions=self.decisions.model_copy(update=changes))
        alters_the_approved = any(
            getattr(changed.decisions, name) != getattr(self.decisions, name)
            for name in APPROVED_WITH_THE_LABELS
        )
        if alters_the_approved and self.decisions.verdict == "done":
            return changed.reopened()
        return changed

    def edited(self, labels: np.ndarray, prediction: Prediction | None, grader: str) -> Self:
        """Take labels that a person has changed, starting from the present ones or a prediction."""
        source = self.decisions.label_source or _source_of(prediction)
        source = source.model_copy(update={"is_edited": True, "editor": grader})
        return self._with_labels(labels, source).reopened()

    def imported(self, labels: np.ndarray, file: str) -> Self:
        """Take a file's labels. Nobody has approved those, but "ungradable" stays."""
        imported = self._with_labels(labels, LabelSource(origin="imported", file=file))
        return imported.reopened() if self.decisions.verdict == "done" else imported

    def given(self, labels: np.ndarray, file: str) -> Self:
        """Use a file's labels for one run, in place of any others."""
        imported = self.imported(labels, file)
        return imported.deciding(label_source=LabelSource(origin="given", file=file))

    def without_labels(self) -> Self:
        """Go back to the labels of the model in use."""
        return replace(self, labels=None).deciding(label_source=None).reopened()

    def approved(self, prediction: Prediction | None, grader: str) -> Self:
        """Mark it done. An approved prediction is kept, as the model may change later."""
        approved = self.deciding(verdict="done", judged_by=grader, why_ungradable="")
        if self.labels is not None:
            return approved
        assert prediction is not None
        return approved._with_labels(prediction.labels, _source_of(prediction))

    def ungradable(self, grader: str, reason: str = "") -> Self:
        return self.deciding(verdict="ungradable", judged_by=grader, why_ungradable=reason)

    def reopened(self) -> Self:
        return self.deciding(verdict="", judged_by="", why_ungradable="")

    def _with_labels(self, labels: np.ndarray, source: LabelSource) -> Self:
        return replace(self, labels=PackedLabels(labels)).deciding(label_source=source)


def _source_of(prediction: Prediction | None) -> LabelSource:
    if prediction is None:
        return LabelSource(origin="painted")
    return LabelSource(origin="predicted", models=prediction.models, flips=prediction.flips)
