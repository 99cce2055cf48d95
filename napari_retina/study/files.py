"""The study's tables as files, each with its data dictionary."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from napari_retina.errors import naming
from napari_retina.io.table_writing import (
    Row,
    Sheet,
    check_table_suffix,
    guarded,
    write_table,
    write_workbook,
)
from napari_retina.study.dictionary import DICTIONARY_COLUMNS, dictionary_rows, is_whole_number

# pandas reads these as missing values, and R the first.
TAKEN_FOR_MISSING = {"NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "None"}


def sheet_of(title: str, table: pd.DataFrame) -> Sheet:
    return Sheet(title, list(table.columns), _rows(table))


def write_sheets(path: Path, sheets: Sequence[Sheet]) -> list[str]:
    """Write a workbook, or the first sheet as a CSV file, and give any notes for the user."""
    check_table_suffix(path)
    with naming(path):
        if path.suffix.lower() == ".csv":
            write_table(path, sheets[0].columns, sheets[0].rows)
            return _write_dictionary_beside(path, sheets[0].columns)
        columns = dict.fromkeys(column for sheet in sheets for column in sheet.columns)
        dictionary = Sheet("Dictionary", DICTIONARY_COLUMNS, dictionary_rows(columns))
        write_workbook(path, [*sheets, dictionary])
    return []


def notes_on_guards(path: Path, table: pd.DataFrame) -> list[str]:
    """Name the identifiers that a CSV file cannot hold as they are."""
    if path.suffix.lower() != ".csv":
        return []
    changed = [
        f"{name} as {guarded(column, name)}"
        for column in ("patient", "visit", "file")
        for name in table[column].unique()
        if guarded(column, name) != name
    ]
    notes = []
    if changed:
        notes.append(
            f"{len(changed)} names would run as formulas, so {path.name} has {changed[0]}, and so "
            "on; an .xlsx file keeps them as they are"
        )
    for column in ("patient", "visit"):
        for name in sorted(TAKEN_FOR_MISSING.intersection(table[column])):
            notes.append(f"pandas or R may read the {column} {name} in {path.name} as missing")
    return notes


def _write_dictionary_beside(table: Path, columns: Sequence[str]) -> list[str]:
    path = table.with_suffix(".dictionary.csv")
    if path.exists() and not path.read_bytes().startswith(",".join(DICTIONARY_COLUMNS).encode()):
        return [f"{path} is no dictionary of ours, so it was left as it is"]
    write_table(path, DICTIONARY_COLUMNS, dictionary_rows(columns))
    return []


def _rows(table: pd.DataFrame) -> Iterator[Row]:
    columns = list(table.columns)
    whole_numbers = list(filter(is_whole_number, columns))
    for values in table.itertuples(index=False, name=None):
        # Only NaN differs from itself.
        row = {name: one for name, one in zip(columns, values, strict=True) if one == one}
        yield row | {name: int(row[name]) for name in whole_numbers if name in row}
