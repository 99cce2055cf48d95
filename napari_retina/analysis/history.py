"""Undo and redo for all the decisions about one photograph."""

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from napari_retina.analysis.decisions import Annotation, Decisions, PackedLabels

MOST_STEPS = 200


class Patch(NamedTuple):
    pixels: np.ndarray  # These are flat indices.
    values: np.ndarray


@dataclass(frozen=True)
class Step:
    """The way to another annotation. Whole label arrays would take 8 MB a step."""

    decisions: Decisions
    labels: Patch | bytes | None  # This is a difference, a whole PNG, or no labels at all.

    @classmethod
    def between(cls, start: Annotation, end: Annotation) -> "Step":
        if end.labels is None:
            return cls(end.decisions, None)
        if start.labels is None:
            return cls(end.decisions, end.labels.png)
        if start.labels is end.labels:
            return cls(end.decisions, Patch(np.zeros(0, int), np.zeros(0, np.uint8)))
        pixels = np.flatnonzero(start.labels.array != end.labels.array).astype(np.uint32)
        return cls(end.decisions, Patch(pixels, end.labels.array.ravel()[pixels]))

    def taken_from(self, start: Annotation) -> Annotation:
        labels = start.labels
        if not isinstance(self.labels, Patch):
            labels = None if self.labels is None else PackedLabels(self.labels)
        elif labels is not None and len(self.labels.pixels):
            array = labels.array.copy()
            array.flat[self.labels.pixels] = self.labels.values
            labels = PackedLabels(array)
        # Undoing does not take back the effort that was spent.
        effort = {"edits": start.decisions.edits, "active_seconds": start.decisions.active_seconds}
        return Annotation(self.decisions.model_copy(update=effort), labels)


class History:
    def __init__(self) -> None:
        self._undo: deque[Step] = deque(maxlen=MOST_STEPS)
        self._redo: list[Step] = []
        self._start: Annotation | None = None  # The newest step began here.

    def __bool__(self) -> bool:
        return bool(self._undo or self._redo)

    def record(self, before: Annotation, after: Annotation, continues: bool = False) -> None:
        """Note a change. One that `continues` the last, as a stroke does, joins its step."""
        if continues and self._start is not None:
            self._undo.pop()
        else:
            self._start = before
        self._undo.append(Step.between(after, self._start))
        self._redo.clear()

    def end_step(self) -> None:
        self._start = None

    def undo(self, present: Annotation) -> Annotation | None:
        """Return the annotation before the last step, or None if there is none."""
        return self._move(present, self._undo, self._redo)

    def redo(self, present: Annotation) -> Annotation | None:
        return self._move(present, self._redo, self._undo)

    def _move(
        self, present: Annotation, source: deque[Step] | list[Step], back: deque[Step] | list[Step]
    ) -> Annotation | None:
        self.end_step()
        if not source:
            return None
        reached = source.pop().taken_from(present)
        back.append(Step.between(reached, present))
        return reached
