"""Which rows of a table are shown, and in which order."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from napari_retina.study.spellings import plain
from napari_retina.study.visits import in_order, natural

ORDERS = {
    "quality": ["reject", "usable", "good"],
    "state": ["new", "segmented", "in progress", "done", "ungradable"],
    "eye": ["right", "left"],
}
SEARCHED = ("file", "patient", "visit", "cautions", "check", "reasons", "quality_cause", "grader")


@dataclass(frozen=True)
class Selection:
    """Whatever is left empty lets every row through."""

    states: tuple[str, ...] = ()
    grades: tuple[str, ...] = ()
    filled: str = ""  # This column must have some text.
    empty: str = ""  # This one must have none.
    search: str = ""
    measure: str = ""  # This column must lie between `low` and `high`.
    low: float = -math.inf
    high: float = math.inf
    sort_by: str = ""
    descending: bool = False

    def rows_of(self, table: pd.DataFrame) -> np.ndarray:
        """Give the rows' numbers. Those without a value come last in either direction."""
        rows = np.flatnonzero(self._is_wanted(table))
        if self.sort_by not in table:
            return rows
        ranks = _ranks(self.sort_by, table[self.sort_by].to_numpy()[rows])
        return rows[np.argsort(-ranks if self.descending else ranks, kind="stable")]

    def _is_wanted(self, table: pd.DataFrame) -> np.ndarray:
        wanted = np.ones(len(table), bool)
        for column, values in (("state", self.states), ("quality", self.grades)):
            if values:
                wanted &= table[column].isin(values).to_numpy()
        if self.filled:
            wanted &= table[self.filled].to_numpy() != ""
        if self.empty:
            wanted &= table[self.empty].to_numpy() == ""
        if self.measure in table and (self.low, self.high) != (-math.inf, math.inf):
            wanted &= table[self.measure].between(self.low, self.high).to_numpy()
        if self.search:
            search = plain(self.search)
            texts = zip(*(table[column].to_numpy() for column in SEARCHED), strict=True)
            wanted &= np.array([search in plain("\n".join(row)) for row in texts], bool)
        return wanted


def _ranks(column: str, values: np.ndarray) -> np.ndarray:
    if values.dtype != object:
        return values.astype(float)
    if column == "file":
        known = sorted(set(values))  # This is the order of the folder's list.
    elif column == "visit":
        known = in_order(set(values) - {""})
    else:
        known = ORDERS.get(column) or sorted(set(values) - {""}, key=natural)
    rank_of = {value: rank for rank, value in enumerate(known)}
    return np.array([rank_of.get(value, np.nan) for value in values], float)
