"""How a gesture is declared, so that the GUI can offer it without knowing what it does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from napari_retina.editing.edit import Edit, Point
from napari_retina.editing.scene import Scene

Scope = Literal["segment", "vessel", "downstream"]


@dataclass(frozen=True)
class Gesture:
    """What the user did with the mouse, and what they have chosen in the panel."""

    points: Sequence[Point]
    label: int
    scope: Scope
    radius: float  # of the brush, in the photograph's pixels
    as_joined: bool = False  # A drawn vessel takes the type of the one it joins, and not `label`.
    amount: int = 0  # presses of the key for more or thicker, less those for less or thinner

    @property
    def drawn_label(self) -> int | None:
        """The class of a new vessel, or None if it takes that of the vessel that it joins."""
        return None if self.as_joined else self.label


@dataclass(frozen=True)
class Amount:
    """What the slider, and the keys for less and more, mean to a tool."""

    less: str = "Thinner"
    more: str = "Thicker"
    most: int = 5  # steps to either side of zero
    describe: Callable[[int], str] = lambda amount: f"{amount:+}" if amount else "0"
    is_kept: bool = False  # It serves for the next gesture too, and does not return to zero.


@dataclass(frozen=True)
class Tool:
    """A gesture with its button, its key and its help text.

    Attributes
    ----------
    name : str
        The tool's name in lower case.
    key : str
        The key that chooses it, in napari's notation, such as "K" or "Shift-K". It may be empty.
    help : str
        The text for the tooltip and the table of keys.
    edit : callable
        Works out the change that a gesture makes to a scene. It is also called for previews.
    mouse : {"click", "clicks", "drag", "region", "none"}
        Whether the gesture's points are one click, two or more clicks, a stroke, or a stroke that
        waits for Enter. Clicks go on while Shift is held, and a stroke is a single point while the
        mouse only hovers. With "none" there are no points: the tool acts on the whole photograph,
        runs in the background, and waits for Enter.
    uses_class : bool
        Whether the chosen class has an effect on the edit.
    amount : Amount, optional
        Given if the gesture's amount has an effect on the edit.
    marks : callable
        Gives (n, 2) more pixels for the preview to show, such as the outline of a region.
    nothing_to_do : str
        What the user is told when the edit is empty.
    next_click : str
        What the user is told between the clicks of one gesture.
    """

    name: str
    key: str
    help: str
    edit: Callable[[Scene, Gesture], Edit]
    mouse: Literal["click", "clicks", "drag", "region", "none"] = "click"
    uses_class: bool = True
    amount: Amount | None = None
    marks: Callable[[Scene, Gesture], np.ndarray] = lambda scene, gesture: np.empty((0, 2))
    nothing_to_do: str = "Nothing to change here."
    next_click: str = "Click the last point. Shift+click adds one on the way; Esc cancels."
