"""Writing tables: workbooks for people, and CSV files for programs."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from napari_retina.errors import RetinaError
from napari_retina.io.atomic import replacing

TABLE_SUFFIXES = (".xlsx", ".csv")
SIGNIFICANT_DIGITS = 6
MOST_SHEET_ROWS = 2**20 - 1
COLUMN_WIDTHS = {"file": 30, "cautions": 30, "check": 40, "reasons": 30, "column": 40}

PATH_COLUMNS = ("file", "exported_as")
PLAIN_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
FORMULA_START = re.compile(r"\s*[=+\-@]")
# In many countries a spreadsheet splits a line at its semicolons, whatever the quotes say.
FORMULA_WITHIN = re.compile(r"(?<=[;\t\r\n])(?=\"*[=+\-@])")

Row = Mapping[str, object]


class Sheet(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Iterable[Row]


def check_table_suffix(path: Path) -> None:
    if path.suffix.lower() not in TABLE_SUFFIXES:
        raise RetinaError(f"{path} must end in .csv or .xlsx")


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> None:
    """Write a CSV file in plain UTF-8. Only text that would run as a formula is changed."""
    with replacing(path) as file:
        text = io.TextIOWrapper(file, encoding="utf-8", errors="backslashreplace", newline="")
        writer = csv.DictWriter(text, columns)
        writer.writeheader()
        for row in rows:
            writer.writerow({column: _as_cell(column, value) for column, value in row.items()})
        text.detach()  # This flushes the text, and leaves the file open for `replacing`.


def guarded(column: str, text: str) -> str:
    """Keep text from running as a formula. A path that starts with ./ still leads to its file."""
    text = FORMULA_WITHIN.sub("'", text)
    is_a_formula = FORMULA_START.match(text) and not PLAIN_NUMBER.fullmatch(text)
    if column in PATH_COLUMNS and (is_a_formula or text.startswith("'")):
        return f"./{text}"
    return f"'{text}" if is_a_formula else text


def unguarded(cell: str) -> str:
    """Read a path back. Earlier releases guarded it with an apostrophe."""
    return re.sub(r"^(\./|')|(?<=[;\t\r\n])'(?=\"*[=+\-@])", "", cell)


def write_workbook(path: Path, sheets: Iterable[Sheet]) -> None:
    """Write an Excel file in which all text is in text cells, so that 007 stays 007."""
    from xlsxwriter import Workbook

    with replacing(path) as file, Workbook(file, {"constant_memory": True}) as book:
        for sheet in sheets:
            _write_sheet(book, sheet)


def _write_sheet(book: Any, sheet: Sheet) -> None:
    page = book.add_worksheet(sheet.title)
    bold, as_text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
    page.freeze_panes(1, 1)
    for place, column in enumerate(sheet.columns):
        page.set_column(place, place, COLUMN_WIDTHS.get(column, max(10, len(column) + 3)))
        page.write_string(0, place, column, bold)
    line = 0
    for line, row in enumerate(sheet.rows, 1):
        if line > MOST_SHEET_ROWS:
            raise RetinaError(f"a workbook holds {MOST_SHEET_ROWS:,} rows at most; write a .csv")
        for place, value in enumerate(map(row.get, sheet.columns)):
            if isinstance(value, int | float):
                page.write_number(line, place, _rounded(value))
            elif value:
                # A file's name may be no valid Unicode.
                text = str(value).encode(errors="backslashreplace").decode()
                page.write_string(line, place, text, as_text)
    page.autofilter(0, 0, line, len(sheet.columns) - 1)


def _as_cell(column: str, value: object) -> object:
    if isinstance(value, float):
        return _rounded(value)
    return guarded(column, value) if isinstance(value, str) else value


def _rounded(number: float) -> float:
    return float(f"{number:.{SIGNIFICANT_DIGITS}g}") if isinstance(number, float) else number
