"""A table's figures as people read them."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from napari_retina.study.dictionary import is_whole_number
from napari_retina.study.eyes import shows_the_other_eye
from napari_retina.study.retest import NO_SCALE, TITLES, change_columns, changes

VERDICTS = {"yes": "more than the retest error", "no": "within the retest error"}
TWO_EYES = "not compared, as one of the two seems to show the other eye"


def cell_text(column: str, value: object) -> str:
    if isinstance(value, str):
        return value
    number = float(value)  # type: ignore[arg-type]
    if math.isnan(number):
        return ""
    if is_whole_number(column):
        return f"{number:.0f}"
    if column.endswith(("_per_px", "_per_um")):
        return f"{number:.2e}"
    sign = "+" if "_change" in column else ""
    is_coarse = column.endswith(("_px", "_um", "_deg", "_percent", "_x", "_y", "_diameter"))
    return f"{number:{sign}.{1 if is_coarse or column == 'check_score' else 3}f}"


def main_measures(table: pd.DataFrame) -> list[str]:
    """Name the columns of AVR, CRAE and CRVE, in micrometres if all the widths have a size."""
    unit = "um" if table["crae_um"].count() == table["crae_px"].count() > 0 else "px"
    return ["avr", f"crae_{unit}", f"crve_{unit}"]


def figure_of(row: Mapping[str, Any], measure: str) -> str:
    """Write AVR, CRAE or CRVE with its uncertainty and its unit."""
    ending, unit = ("_px", " px") if math.isnan(row["pixel_size_um"]) else ("_um", " µm")
    if measure == "avr":
        ending = unit = ""
    columns = (f"{measure}{ending}", f"{measure}_uncertainty{ending}")
    value, uncertainty = (cell_text(column, row[column]) for column in columns)
    return f"{value} ± {uncertainty}{unit}" if value else "–"


def who_of(row: Mapping[str, Any]) -> str:
    parts = [row["patient"] and f"Patient {row['patient']}", row["eye"] and f"{row['eye']} eye"]
    return ", ".join(filter(None, [*parts, row["visit"] and f"visit {row['visit']}"]))


def change_lines(pair: pd.DataFrame) -> list[tuple[str, ...]]:
    """For two rows, write each measure's title, its two figures, its change and the verdict."""
    earlier, later = pair.iloc[0], pair.iloc[1]
    compared = changes(pair.iloc[:1], pair.iloc[1:]).iloc[0]
    are_two_eyes = shows_the_other_eye(pair).nunique() > 1
    lines: list[tuple[str, ...]] = []
    for measure, title in TITLES.items():
        change, error, exceeds = change_columns(measure)
        figures = figure_of(earlier, measure), figure_of(later, measure)
        if are_two_eyes or not compared[exceeds]:
            why = "a figure is missing" if "–" in figures else NO_SCALE
            lines.append((title, *figures, "", TWO_EYES if are_two_eyes else why))
            continue
        unit = "" if measure == "avr" else "%"
        verdict = f"{VERDICTS[compared[exceeds]]} of {cell_text(error, compared[error])}{unit}"
        lines.append((title, *figures, cell_text(change, compared[change]) + unit, verdict))
    return lines
