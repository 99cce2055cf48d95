"""A change to the labels that has been worked out but not yet made."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

Point = tuple[float, float]  # (row, column) in the photograph's pixels


@dataclass(frozen=True, eq=False)
class Edit:
    """The pixels that a gesture would change, and their new classes.

    `len(edit)` is the number of pixels, and `Edit()` changes nothing.

    Parameters
    ----------
    rows, cols : (n,) ndarray of int
        The pixels to change, in the photograph's coordinates.
    values : (n,) ndarray of uint8
        The new class of each pixel.

    Examples
    --------
    >>> import napari_retina as retina
    >>> import numpy as np
    >>> edit = retina.Edit(np.array([0, 1]), np.array([2, 2]), np.uint8([retina.VEIN] * 2))
    >>> len(edit)
    2
    >>> edit.applied_to(np.zeros((2, 3), np.uint8)).tolist()
    [[0, 0, 2], [0, 0, 2]]
    """

    rows: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    cols: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    values: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint8))

    @classmethod
    def of(cls, labels: np.ndarray, pixels: np.ndarray, values: np.ndarray) -> Self:
        """Make the edit that gives pixels new values, leaving out those that have them already.

        Parameters
        ----------
        labels : (rows, cols) ndarray of uint8
            The labels before the edit.
        pixels : (n,) ndarray of int
            Indices into the flattened labels.
        values : (n,) ndarray of int
            The class wanted at each pixel.

        Returns
        -------
        Edit
        """
        is_changed = labels.ravel()[pixels] != values
        rows, cols = np.divmod(pixels[is_changed], labels.shape[1])
        return cls(rows, cols, values[is_changed].astype(np.uint8))

    def __len__(self) -> int:
        return len(self.values)

    def applied_to(self, labels: np.ndarray) -> np.ndarray:
        """Return a copy of the labels with the edit made.

        Parameters
        ----------
        labels : (rows, cols) ndarray of uint8
            The labels that the edit was worked out for. They are not changed.

        Returns
        -------
        (rows, cols) ndarray of uint8
        """
        changed = labels.copy()
        changed[self.rows, self.cols] = self.values
        return changed


def flat_indices(rows: np.ndarray, cols: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the indices of pixels in the flattened labels, as `Edit.of` takes them."""
    return rows * labels.shape[1] + cols
