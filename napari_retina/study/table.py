"""The study's table: each photograph's row, with whose it is and what speaks against it."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from napari_retina.analysis import row as photograph_row
from napari_retina.io.who import Who
from napari_retina.project.rows import PackedRow
from napari_retina.study.checks import checks
from napari_retina.study.dictionary import TEXT_COLUMNS
from napari_retina.study.spellings import notes_on_spellings, spelled_alike

_OWN = [name for name in photograph_row.COLUMNS if name != "file"]
_FIGURES_END, _EYE_SEEN = _OWN.index("reasons"), _OWN.index("eye_in_picture")
COLUMNS = (
    *("file", "patient", "visit"),
    *_OWN[:_FIGURES_END],
    *("check", "check_score"),
    *_OWN[_FIGURES_END:_EYE_SEEN],
    "eye_from",
    *_OWN[_EYE_SEEN:],
)
MOST_SCALE_SPREAD = 0.2


def study_table(rows: Mapping[str, PackedRow], who: Mapping[str, Who]) -> pd.DataFrame:
    """Missing text is empty, and a missing number is NaN."""
    shape = len(rows), len(photograph_row.COLUMNS)
    numbers = np.array([row.numbers for row in rows.values()]).reshape(shape)
    columns = dict(zip(photograph_row.COLUMNS, numbers.T, strict=True))
    texts = [row.texts for row in rows.values()]
    for name in (TEXT_COLUMNS & columns.keys()).union(*texts):
        columns[name] = np.array([text.get(name, "") for text in texts], object)

    who = spelled_alike(who)
    named = np.array([who.get(name, Who()) for name in rows], object).reshape(-1, len(Who._fields))
    patient, visit, named_eye = named.T
    eye, seen = columns["eye"], columns["eye_in_picture"]
    eye_from = np.select(
        [named_eye != "", eye != seen, eye != ""], ["name", "DICOM", "picture"], ""
    )
    columns |= {
        "file": np.array(list(rows), object),
        "patient": patient,
        "visit": visit,
        "eye": np.where(named_eye != "", named_eye, eye),
        "eye_from": eye_from.astype(object),
    }
    table = _frame(columns)
    words, columns["check_score"] = checks(table)
    columns["check"] = np.array(words, object)
    return _frame({name: columns[name] for name in COLUMNS})


def _frame(columns: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Text stays Python's own, since a file's name may be no valid Unicode."""
    return pd.DataFrame({name: pd.Series(one, dtype=one.dtype) for name, one in columns.items()})


def notes_on_scale(table: pd.DataFrame) -> list[str]:
    """Widths in pixels say little if some photographs show the eye much larger than others."""
    has_only_pixels = table["crae_px"].notna() & table["crae_um"].isna()
    diameters = table["field_diameter"][table["crae_px"].notna()]
    odd = (abs(diameters / diameters.median() - 1) > MOST_SCALE_SPREAD).sum()
    if not (odd and has_only_pixels.any()):
        return []
    return [
        f"{odd} photographs differ in scale from the rest by over {MOST_SCALE_SPREAD:.0%}, so CRAE "
        "and CRVE in pixels cannot be pooled; give pixel sizes, or estimate them from the disc"
    ]


def notes_on_names(table: pd.DataFrame) -> list[str]:
    """Say what would otherwise go unnoticed about the patients and visits."""
    notes = []
    nameless = table["file"][table["patient"] == ""]
    if 0 < len(nameless) < len(table):
        notes.append(f"{len(nameless)} photographs have no patient, such as {nameless.iloc[0]}")
    return notes + notes_on_spellings(set(map(Who, table["patient"], table["visit"])))
