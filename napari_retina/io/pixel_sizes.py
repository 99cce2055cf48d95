"""Pixel sizes in micrometres on the retina: which are plausible, and a table of them by file."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from napari_retina.errors import RetinaError, naming
from napari_retina.io.tables import read_rows

SMALLEST_UM = 0.5
LARGEST_UM = 100
NARROWEST_FIELD_MM = 3  # A camera of 10° sees this much.
WIDEST_FIELD_MM = 35  # This is the whole retina.
FULL_PATH_PARTS = 3  # At least the file's name and two folders of a full path must match.

# Both lists run from the surest sign of a column to the weakest.
NAME_HEADINGS = ("file", "path", "image", "photo", "name", "id")
SIZE_HEADINGS = (
    r"(pixel|px)[\W_]*(size|spacing|pitch)|([μum]m|micr\w+)[\W_]*(/|per)",
    r"(?<![a-z])[μum]m(?![a-z])|micr|spacing|scale|resolution",
    r"^size$",
)
NO_SIZE = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-")
PIXELS_PER_LENGTH = re.compile(r"(pixels?|px)[\W_]*(/|per)")
MILLIMETRES = re.compile(r"(?<![a-z])mm(?![a-z])|millim")
# The groups are the number and its unit, as in "6,5 um/px".
SIZE = re.compile(r"([+-]?[\d.,]*\d(?:e[+-]?\d+)?) *([μum]m)?(?: */ *(?:px|pixel))?")


def check_pixel_size(size: float, field_diameter: float | None = None) -> float:
    """Return the size if it is plausible, both by itself and for a field of that many pixels."""
    implausible = f"a pixel size of {size:g} µm is implausible"
    if not SMALLEST_UM <= size <= LARGEST_UM:
        hint = " If that is millimetres, multiply it by 1000." if 0 < size < SMALLEST_UM else ""
        raise RetinaError(f"{implausible}: not {SMALLEST_UM} to {LARGEST_UM}.{hint}")
    if field_diameter:
        field_mm = size * field_diameter / 1000
        if not NARROWEST_FIELD_MM <= field_mm <= WIDEST_FIELD_MM:
            raise RetinaError(f"{implausible}: it makes the field of view {field_mm:.1f} mm wide")
    return size


def read_pixel_sizes(path: Path) -> dict[str, float]:
    """Read a column of file names and a column of sizes. A blank size means that none is known."""
    with naming(path):
        rows = {line: [_normalised(cell) for cell in row] for line, row in read_rows(path)}
        layout = _find_layout(rows)
        sizes: dict[str, float] = {}
        for line, row in rows.items():
            name = _cell(row, layout.name_column)
            text = _cell(row, layout.size_column)
            is_heading = line <= layout.heading_line or text == layout.size_heading
            if is_heading or text in NO_SIZE:
                continue
            with naming(f"line {line}"):
                if any(row[layout.column_count :]):
                    raise RetinaError("it has more cells than the first; is there a stray comma?")
                if not name:
                    raise RetinaError(f"the size {text} has no file name")
                size = check_pixel_size(parse_pixel_size(text, layout.size_heading))
                key = name.replace("\\", "/")
                if key in sizes and sizes[key] != size:
                    raise RetinaError(f"{name} is listed twice, with different sizes")
                sizes[key] = size
        if not sizes:
            raise RetinaError("it lists no pixel sizes")
    return sizes


def match_pixel_sizes(sizes: Mapping[str, float], names: Mapping[Path, Path]) -> dict[Path, float]:
    """Find the size of each file that the table lists. `names` maps files to relative names.

    The table may give more or fewer of the folders, and leave out the extension.
    """
    if not sizes:
        return {}
    index = _index_sizes(sizes)
    found = {}
    for file, name in names.items():
        best_key = next((key for key in _keys_for(file, name) if key in index), None)
        if best_key is None:
            continue
        candidates = list(index[best_key])
        if len(candidates) > 1:
            raise RetinaError(f"several lines of the pixel-size table fit {name}")
        found[file] = candidates[0]
    return found


def _index_sizes(sizes: Mapping[str, float]) -> dict[tuple[str, ...], set[float]]:
    """Index the sizes by "full" or "relative", followed by the path's parts from last to first."""
    index: dict[tuple[str, ...], set[float]] = defaultdict(set)
    for listed, size in sizes.items():
        parts = _reversed_parts(listed)
        has_drive = ":" in parts[-1]
        if listed.startswith("/") or has_drive:
            # A full path may be from another computer, where the upper folders differ.
            for length in range(FULL_PATH_PARTS, len(parts) + 1):
                index[("full", *parts[:length])].add(size)
        else:
            index[("relative", *parts)].add(size)
    return index


def _keys_for(file: Path, name: Path) -> Iterator[tuple[str, ...]]:
    """Yield the keys under which the index may hold a file, from the most exact to the least."""
    file_name, *folders = _reversed_parts(_normalised(file.as_posix()))
    stem = _without_leading_zeros(PurePosixPath(file_name).stem)
    # A full path must match the whole relative name and the folder above it.
    least_full_depth = min(len(name.parts), len(folders))
    for depth in range(len(folders), -1, -1):
        for spelling in (file_name, stem):
            yield ("relative", spelling, *folders[:depth])
            if depth >= least_full_depth:
                yield ("full", spelling, *folders[:depth])


def _reversed_parts(path: str) -> tuple[str, ...]:
    """Split a path into the file's name and its folders, the innermost first."""
    parts = PurePosixPath(path).parts
    if not parts:
        return ("",)
    name, *folders = reversed(parts)
    return _without_leading_zeros(name), *folders


def _without_leading_zeros(name: str) -> str:
    """Read 0012 as 12, since a spreadsheet turns such a name into a number."""
    return name.lstrip("0") if name.isdigit() else name


def _normalised(text: str) -> str:
    """Remove the differences of case and spacing that people and spreadsheets bring in."""
    text = unicodedata.normalize("NFKC", text)
    text = text.replace("\0", "").strip()
    return text.removeprefix("'").casefold()


def _cell(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""


class _Layout(NamedTuple):
    """Where a table keeps its names and sizes. The defaults are for one without headings."""

    name_column: int
    size_column: int
    column_count: int
    heading_line: int = 0
    size_heading: str = ""


def _find_layout(rows: dict[int, list[str]]) -> _Layout:
    """Find the headings, which may stand below a title. A table of two columns needs none."""
    for line, row in rows.items():
        filled_columns = [column for column, cell in enumerate(row) if cell]
        holds_a_size = any(SIZE.fullmatch(cell) for cell in row)
        if holds_a_size:
            if len(filled_columns) == 2 and line == min(rows):
                name_column, size_column = filled_columns
                return _Layout(name_column, size_column, column_count=size_column + 1)
            continue

        size_columns = _size_columns(row)
        name_columns = [column for column in _name_columns(row) if column not in size_columns]
        if not size_columns or not name_columns:
            continue
        heading = row[size_columns[0]]
        if len(size_columns) > 1:
            raise RetinaError(f"'{heading}' or '{row[size_columns[1]]}' could hold the sizes")
        if PIXELS_PER_LENGTH.search(heading):
            raise RetinaError(f"'{heading}' is no size; give micrometres per pixel")
        return _Layout(
            name_column=name_columns[0],
            size_column=size_columns[0],
            column_count=filled_columns[-1] + 1,
            heading_line=line,
            size_heading=heading,
        )
    raise RetinaError("it needs the headings 'file' and 'pixel_size_um'")


def _size_columns(headings: list[str]) -> list[int]:
    """List the columns that fit the first of SIZE_HEADINGS that any column fits."""
    for pattern in SIZE_HEADINGS:
        columns = [column for column, text in enumerate(headings) if re.search(pattern, text)]
        if columns:
            return columns
    return []


def _name_columns(headings: list[str]) -> list[int]:
    """List the columns that may hold file names, the likeliest first."""
    columns = []
    for word in NAME_HEADINGS:
        columns += [column for column, text in enumerate(headings) if word in text]
    return columns


def parse_pixel_size(text: str, heading: str = "") -> float:
    """Read a size as micrometres. None reaches a thousand, so a comma is always a decimal mark."""
    match = SIZE.fullmatch(_normalised(text))
    if not match or len(re.findall("[.,]", match[1])) > 1:
        raise RetinaError(f"'{text}' is not a number")
    number = float(match[1].replace(",", "."))
    unit = match[2] or heading
    scale = 1000 if MILLIMETRES.search(unit) else 1
    return round(scale * number, 6)
