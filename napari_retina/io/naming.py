"""Which file a photograph's result goes to, so that no two results collide."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from napari_retina.errors import RetinaError
from napari_retina.io.finding import find_photograph_names, without_image_suffix


def result_names(names: Sequence[Path]) -> list[Path]:
    """`a/eye.jpg` gives `a/eye.png`, unless another name shares its stem: then `a/eye.jpg.png`."""
    results = [name.with_name(without_image_suffix(name) + ".png") for name in names]
    while clashes := [i for i in _clashing(results) if results[i].stem != names[i].name]:
        for index in clashes:
            results[index] = names[index].with_name(names[index].name + ".png")
    for count, index in enumerate(_clashing(results), 1):  # names that differ in case alone
        results[index] = results[index].with_suffix(f".{count}.png")
    return results


def name_inputs(
    inputs: Sequence[Path], outputs: Sequence[Path] = (), also: Mapping[Path, Path] | None = None
) -> dict[Path, Path]:
    """Map each file among or below `inputs`, and those in `also`, to a relative name of its own.

    Sub-folders are mirrored. Earlier results, in `outputs` inside an input folder, are left out.
    A file that several links to its folder lead to is named once.
    """
    found: list[tuple[Path, Path]] = []
    for given in map(absolute, inputs):
        if not given.is_dir():
            found.append((given, Path(given.name)))
            continue
        inside = [folder for folder in map(absolute, outputs) if given in folder.parents]
        skipped = tuple(f"{folder.relative_to(given).as_posix()}/" for folder in inside)
        for name in find_photograph_names(given):
            if not name.startswith(skipped):
                found.append((given / name, Path(name)))
    found += (also or {}).items()

    real_folder = cache(Path.resolve)
    first_found: dict[tuple[Path, str], tuple[Path, Path]] = {}
    for path, relative in found:
        first_found.setdefault((real_folder(path.parent), path.name), (path, relative))
    names = dict(first_found.values())
    if not names:
        raise RetinaError(f"there are no image files in {', '.join(map(str, inputs))}")

    # Files of the same name under two inputs keep enough of their folders to be told apart.
    twins: set[Path] = set()
    while max((repeats := Counter(names.values())).values()) > 1:
        twins |= {path for path, name in names.items() if repeats[name] > 1}
        # A Windows drive counts as a folder.
        whole = {path: Path(re.sub(r"\W", "", path.anchor), *path.parts[1:]) for path in twins}
        common = os.path.commonpath(list(whole.values()))
        names |= {path: full.relative_to(common) for path, full in whole.items()}
    return names


def absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _clashing(paths: Sequence[Path]) -> list[int]:
    """Indices of the paths that are one file on Windows or macOS."""
    keys = [unicodedata.normalize("NFC", str(path)).casefold() for path in paths]
    counts = Counter(keys)
    return [index for index, key in enumerate(keys) if counts[key] > 1]
