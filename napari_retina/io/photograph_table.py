"""A user's table with a line for each photograph: its patient, visit, eye and pixel size."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

from napari_retina.errors import RetinaError, naming
from napari_retina.io.pixel_sizes import SIZE, check_pixel_size, parse_pixel_size
from napari_retina.io.tables import as_typed, normalised, read_rows
from napari_retina.io.who import Who, parse_eye

Need = Literal["sizes", "names"]

# Each list runs from the surest sign of a column to the weakest.
FILE_HEADINGS = ("file", "path", "image", "photo", "name", "id")
SIZE_HEADINGS = (
    r"(pixel|px)[\W_]*(size|spacing|pitch)|([μum]m|micr\w+)[\W_]*(/|per)",
    r"(?<![a-z])[μum]m(?![a-z])|micr|spacing|scale|resolution",
    r"^size$",
)
NUMBERED = r"[\W_]*(id|no|nr|number|code)?\W*$"
WHO_HEADINGS = {
    "patient": (r"^patient$", rf"^(patient|subject|participant){NUMBERED}", r"^(pid|id)$"),
    "visit": (r"^visit$", rf"^(visit|time[\W_]*point){NUMBERED}", r"^((visit|exam)[\W_]*)?date$"),
    "eye": (r"^eye$", r"^(eye\W*\(.*\)|laterality|side)$"),
}
HEADINGS_NEEDED = {
    "sizes": "it needs the headings 'file' and 'pixel_size_um'",
    "names": "it needs the heading 'file', with 'patient', 'visit' or 'eye'",
}
NOTHING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-")
PIXELS_PER_LENGTH = re.compile(r"(pixels?|px)[\W_]*(/|per)")


class PhotographTable(NamedTuple):
    """Both are by the file's name as listed, for `match_listed`."""

    who: dict[str, Who]
    sizes: dict[str, float]


class _Layout(NamedTuple):
    columns: dict[str, int]  # These are of "file", "size" and the fields of `Who`.
    column_count: int
    heading_line: int = 0
    size_heading: str = ""


def read_pixel_sizes(path: Path) -> dict[str, float]:
    return read_photograph_table(path, "sizes").sizes


def read_photograph_table(path: Path, need: Need) -> PhotographTable:
    """Read the sizes, and the names too if those are needed. A blank cell is not known."""
    with naming(path):
        rows = {line: [as_typed(cell) for cell in row] for line, row in read_rows(path)}
        layout = _find_layout(rows, need)
        table = PhotographTable({}, {})
        for line, row in rows.items():
            if line > layout.heading_line and row != rows.get(layout.heading_line):
                with naming(f"line {line}"):
                    _add_line(table, row, layout)
        if need == "sizes" and not table.sizes:
            raise RetinaError("it lists no pixel sizes")
        if need == "names" and not table.who:
            raise RetinaError("it lists no patient, visit or eye")
    return table


def _add_line(table: PhotographTable, row: list[str], layout: _Layout) -> None:
    cells = {what: row[column] for what, column in layout.columns.items() if column < len(row)}
    name = cells.pop("file", "")
    cells = {what: cell for what, cell in cells.items() if cell.casefold() not in NOTHING}
    if not cells:
        return
    if any(row[layout.column_count :]):
        raise RetinaError("it has more cells than the first; is there a stray comma?")
    if not name:
        raise RetinaError(f"'{next(iter(cells.values()))}' has no file name")
    key = name.casefold().replace("\\", "/")
    if "size" in cells:
        size = check_pixel_size(parse_pixel_size(cells.pop("size"), layout.size_heading))
        if table.sizes.setdefault(key, size) != size:
            raise RetinaError(f"{name} is listed twice, with different sizes")
    if "eye" in cells:
        cells["eye"] = parse_eye(cells["eye"])
    if cells and table.who.setdefault(key, Who(**cells)) != Who(**cells):
        raise RetinaError(f"{name} is listed twice, with another patient, visit or eye")


def _find_layout(rows: dict[int, list[str]], need: Need) -> _Layout:
    """Find the headings, which may stand below a title. Two columns of sizes need none."""
    for line, cells in rows.items():
        row = [normalised(cell) for cell in cells]
        filled = [column for column, cell in enumerate(row) if cell]
        if any(SIZE.fullmatch(cell) for cell in row):
            if need == "sizes" and len(filled) == 2 and line == min(rows):
                return _Layout({"file": filled[0], "size": filled[1]}, filled[1] + 1)
            continue

        # Among a patient's data, a column in millimetres may well be the eye's length.
        headings: dict[str, tuple[str, ...]] = {"size": SIZE_HEADINGS}
        if need == "names":
            headings = {"size": SIZE_HEADINGS[:1], **WHO_HEADINGS}
        found = {what: _columns(row, patterns) for what, patterns in headings.items()}
        taken = {column for columns in found.values() for column in columns}
        files = [column for column in _file_columns(row) if column not in taken]
        wanted = ["size"] if need == "sizes" else list(WHO_HEADINGS)
        if not files or not any(found[what] for what in wanted):
            continue
        for what, columns in found.items():
            if len(columns) > 1:
                first, second = row[columns[0]], row[columns[1]]
                raise RetinaError(f"'{first}' or '{second}' could hold the {what}s")
        size_heading = row[found["size"][0]] if found["size"] else ""
        if PIXELS_PER_LENGTH.search(size_heading):
            raise RetinaError(f"'{size_heading}' is no size; give micrometres per pixel")
        chosen = {what: columns[0] for what, columns in found.items() if columns}
        return _Layout({"file": files[0], **chosen}, filled[-1] + 1, line, size_heading)
    raise RetinaError(HEADINGS_NEEDED[need])


def _columns(headings: list[str], patterns: tuple[str, ...]) -> list[int]:
    """List the columns that fit the first of the patterns that any column fits."""
    for pattern in patterns:
        columns = [column for column, text in enumerate(headings) if re.search(pattern, text)]
        if columns:
            return columns
    return []


def _file_columns(headings: list[str]) -> list[int]:
    """List the columns that may hold file names, the likeliest first."""
    columns = []
    for word in FILE_HEADINGS:
        columns += [column for column, text in enumerate(headings) if word in text]
    return columns
