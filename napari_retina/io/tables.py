"""Reading the tables that spreadsheets write."""

import csv
import io
import re
import unicodedata
from pathlib import Path

from napari_retina.errors import RetinaError

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
MOST_BYTES = 50 * 10**6
DELIMITERS = ("\t", ";", "|", ",")  # The comma comes last, as it may be the decimal mark.


def read_rows(path: Path) -> list[tuple[int, list[str]]]:
    """Read the rows of a CSV file or a first sheet that are not blank, with their line numbers."""
    if path.stat().st_size > MOST_BYTES:
        raise RetinaError(f"a table may have {MOST_BYTES // 10**6} MB at most")
    rows = _read_workbook(path) if path.suffix.lower() in WORKBOOK_SUFFIXES else _read_text(path)
    return [(line, row) for line, row in enumerate(rows, 1) if "".join(row).strip()]


def _read_workbook(path: Path) -> list[list[str]]:
    from python_calamine import CalamineError, load_workbook

    try:
        with load_workbook(path) as book:
            sheet = book.get_sheet_by_index(0, load_merged_cells=False)
            rows = sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise RetinaError(f"it is damaged or is no workbook ({error})") from error
    return [[_cell_text(cell) for cell in row] for row in rows]


def _cell_text(cell: object) -> str:
    """Write a workbook's cell as a spreadsheet shows it, so that 12.0 becomes 12."""
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def _read_text(path: Path) -> list[list[str]]:
    from charset_normalizer import from_path

    decoded = from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    text = str(decoded or "")

    def rows_with(delimiter: str) -> list[list[str]]:
        lines = io.StringIO(text, newline="")
        return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))

    def count_split_rows(rows: list[list[str]]) -> int:
        return sum(len(row) > 1 for row in rows)

    try:
        readings = (rows_with(delimiter) for delimiter in DELIMITERS)
        return max(readings, key=count_split_rows)
    except csv.Error as error:
        raise RetinaError(f"it is no table ({error})") from error


def as_typed(cell: str) -> str:
    """Remove what spreadsheets and keyboards add unseen."""
    visible = re.sub("[\0\u200b\ufeff]", "", unicodedata.normalize("NFKC", cell))
    return visible.strip().removeprefix("'")


def normalised(cell: str) -> str:
    return as_typed(cell).casefold()
