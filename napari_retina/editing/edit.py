"""A change to the labels that has been worked out but not yet made."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

Point = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Edit:
    rows: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    cols: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    values: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint8))

    @classmethod
    def of(cls, labels: np.ndarray, pixels: np.ndarray, values: np.ndarray) -> Self:
        """Keep those of the flat `pixels` whose value would change."""
        changing = labels.ravel()[pixels] != values
        rows, cols = np.divmod(pixels[changing], labels.shape[1])
        return cls(rows, cols, values[changing].astype(np.uint8))

    def __len__(self) -> int:
        return len(self.values)

    def applied_to(self, labels: np.ndarray) -> np.ndarray:
        """A changed copy."""
        changed = labels.copy()
        changed[self.rows, self.cols] = self.values
        return changed
