"""A doubt is a place where the labels may be wrong, with a fix to propose."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from napari_retina.editing.edit import Edit
from napari_retina.vessels.classes import BACKGROUND
from napari_retina.vessels.junctions import Segment

# Each kind of doubt suspects one mistake: a wrong type, a wrong width, a false vessel or a missing
# one.
KINDS = {
    "type change": "type",
    "mixed branch": "type",
    "same-type crossing": "type",
    "low confidence": "type",
    "mottled vessel": "type",
    "too wide": "width",
    "island": "false",
    "gap": "missing",
    "faint vessel": "missing",
}

SHORTEST = 0.012  # centreline that is worth a look, as a share of the field of view's diameter


@dataclass(frozen=True, eq=False)
class Doubt:
    """A piece of centreline that may be wrongly labelled.

    Attributes
    ----------
    kind : str
        One of `KINDS`, or "second reader".
    proposal : str
        What `fix` does, in words.
    line : (n, 2) ndarray
        Points along the centreline in question, in the photograph's pixels.
    fix : callable
        Works out the `Edit` that would put it right.
    present_type : int
        The type that is doubted, or background if the doubt is not about a type.
    opposing_length : float
        The length in pixels of the centreline that speaks against that type.
    segments : sequence of Segment
        The labelled segments that the fix changes.
    excess_width : float
        The pixels by which they are wider than the photograph shows, if that is the doubt.
    """

    kind: str
    proposal: str
    line: np.ndarray
    fix: Callable[[], Edit]
    present_type: int = BACKGROUND
    opposing_length: float = 0
    segments: Sequence[Segment] = ()
    excess_width: float = 0

    @property
    def place(self) -> np.ndarray:
        """The (row, column) of the middle of the line."""
        return self.line[len(self.line) // 2]
