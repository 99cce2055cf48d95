"""Which line of a user's table is about which file."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import TypeVar

from napari_retina.errors import RetinaError
from napari_retina.io.tables import normalised

T = TypeVar("T")

FULL_PATH_PARTS = 3  # At least the file's name and two folders of a full path must match.


def match_listed(listed: Mapping[str, T], names: Mapping[Path, Path]) -> dict[Path, T]:
    """Find what a table says of each file that it lists. `names` maps files to relative names.

    The table may give more or fewer of the folders, and leave out the extension.
    """
    if not listed:
        return {}
    index = _index(listed)
    found = {}
    for file, name in names.items():
        best_key = next((key for key in _keys_for(file, name) if key in index), None)
        if best_key is None:
            continue
        candidates = list(index[best_key])
        if len(candidates) > 1:
            raise RetinaError(f"several lines of the table fit {name}")
        found[file] = candidates[0]
    return found


def _index(values: Mapping[str, T]) -> dict[tuple[str, ...], set[T]]:
    """Index the values by "full" or "relative", followed by the path's parts from last to first."""
    index: dict[tuple[str, ...], set[T]] = defaultdict(set)
    for listed, value in values.items():
        parts = _reversed_parts(listed)
        has_drive = ":" in parts[-1]
        if listed.startswith("/") or has_drive:
            # A full path may be from another computer, where the upper folders differ.
            for length in range(FULL_PATH_PARTS, len(parts) + 1):
                index[("full", *parts[:length])].add(value)
        else:
            index[("relative", *parts)].add(value)
    return index


def _keys_for(file: Path, name: Path) -> Iterator[tuple[str, ...]]:
    """Yield the keys under which the index may hold a file, from the most exact to the least."""
    file_name, *folders = _reversed_parts(normalised(file.as_posix()))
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
