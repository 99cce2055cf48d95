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
    """Name a PNG file for each photograph.

    `a/eye.jpg` gives `a/eye.png`, or `a/eye.jpg.png` if another name has the same stem.
    """
    results = [name.with_name(without_image_suffix(name) + ".png") for name in names]
    # A lengthened name may clash with yet another, so this is repeated.
    while True:
        too_short = [
            index for index in _clashing(results) if results[index].stem != names[index].name
        ]
        if not too_short:
            break
        for index in too_short:
            results[index] = names[index].with_name(names[index].name + ".png")
    # Names that still clash differ in case alone, and are numbered.
    for number, index in enumerate(_clashing(results), start=1):
        results[index] = results[index].with_suffix(f".{number}.png")
    return results


def name_inputs(
    inputs: Sequence[Path], outputs: Sequence[Path] = (), also: Mapping[Path, Path] | None = None
) -> dict[Path, Path]:
    """Map each file among or below `inputs`, and those in `also`, to a relative name of its own.

    Sub-folders are mirrored. Earlier results, in `outputs` inside an input folder, are left out.
    A file that several links to its folder lead to is named once.
    """
    found: list[tuple[Path, Path]] = []
    for given in inputs:
        found.extend(_find_files(absolute(given), outputs))
    if also:
        found.extend(also.items())

    real_folder = cache(Path.resolve)
    seen = set()
    names = {}
    for path, name in found:
        real_place = (real_folder(path.parent), path.name)
        if real_place not in seen:
            seen.add(real_place)
            names[path] = name
    if not names:
        listed = ", ".join(str(given) for given in inputs)
        raise RetinaError(f"there are no image files in {listed}")
    return _made_unique(names)


def absolute(path: Path) -> Path:
    """Make a path absolute and remove any `..`, without following links."""
    return Path(os.path.normpath(path.absolute()))


def _find_files(given: Path, outputs: Sequence[Path]) -> list[tuple[Path, Path]]:
    """List a file, or a folder's photographs outside `outputs`, each with its relative name."""
    if not given.is_dir():
        return [(given, Path(given.name))]
    inner_outputs = [folder for folder in map(absolute, outputs) if given in folder.parents]
    skipped = tuple(f"{folder.relative_to(given).as_posix()}/" for folder in inner_outputs)
    names = find_photograph_names(given)
    return [(given / name, Path(name)) for name in names if not name.startswith(skipped)]


def _made_unique(names: dict[Path, Path]) -> dict[Path, Path]:
    """Give files that share a name enough of their folders to be told apart."""
    names = dict(names)
    full_names: dict[Path, Path] = {}  # This holds every file whose name has clashed so far.
    while True:
        counts = Counter(names.values())
        clashing = [path for path, name in names.items() if counts[name] > 1]
        if not clashing:
            return names
        for path in clashing:
            drive = re.sub(r"\W", "", path.anchor)  # A Windows drive counts as a folder.
            full_names[path] = Path(drive, *path.parts[1:])
        common_folder = os.path.commonpath(list(full_names.values()))
        for path, full_name in full_names.items():
            names[path] = full_name.relative_to(common_folder)


def _clashing(paths: Sequence[Path]) -> list[int]:
    """List the indices of the paths that would be the same file on Windows or macOS."""
    keys = [unicodedata.normalize("NFC", str(path)).casefold() for path in paths]
    counts = Counter(keys)
    return [index for index, key in enumerate(keys) if counts[key] > 1]
