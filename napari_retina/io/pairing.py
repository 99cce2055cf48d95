"""Pairing the files of two folders by name, as `21_training.tif` with `21_manual1.gif`."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from pathlib import Path

from napari_retina.errors import RetinaError
from napari_retina.io.images import IMAGE_SUFFIXES, find_images

# Words that say what a file holds or who made it, not which eye it shows.
ROLE_WORDS = re.compile(
    r"(?<![^\W\d_])"
    r"(?:(?:av)?manual[12]?|(?<!\d)(?:1st|2nd)ho|ah|vk|gt|av|fov|disc|test|train(?:ing)?"
    r"|masks?|labels?|vessels?|pred(?:ictions?)?|seg(?:mentation)?|image|img|im)"
    r"(?![^\W\d_])"
)


@dataclass(frozen=True)
class Pairing:
    pairs: list[tuple[Path, Path]]
    unpaired: list[Path]  # from both folders: no partner, or more than one


def pair_folders(first: Path, second: Path) -> Pairing:
    """Pair by ever looser readings of the names. A pair is made only where it is one to one."""
    folders = (first, second)
    waiting = [find_images(folder) for folder in folders]
    for folder, files in zip(folders, waiting, strict=True):
        if not files:
            cause = "holds no image files" if folder.is_dir() else "is not a folder"
            raise RetinaError(f"{folder} {cause}")

    pairs = []
    readings: list[Callable[[Path], Hashable]] = [_with_extension, _stem, _identity]
    for reading in readings:
        groups: dict[Hashable, tuple[list[Path], list[Path]]] = defaultdict(lambda: ([], []))
        for side, folder in enumerate(folders):
            for path in waiting[side]:
                name = path.relative_to(folder)
                groups[name.parent, reading(name)][side].append(path)
        pairs += [(a[0], b[0]) for a, b in groups.values() if len(a) == len(b) == 1]
        paired = {path for pair in pairs for path in pair}
        waiting = [[path for path in files if path not in paired] for files in waiting]
    if not pairs:
        raise RetinaError(
            f"no file in {first} pairs by name with one in {second}; "
            f"their first files are {waiting[0][0].name} and {waiting[1][0].name}"
        )
    return Pairing(sorted(pairs), sorted(waiting[0] + waiting[1]))


def _stem(name: Path) -> str:
    return unicodedata.normalize("NFC", name.stem).casefold()


def _with_extension(name: Path) -> str:
    """`eye.tif` and its labels `eye.tif.png` read the same."""
    stem = _stem(name)
    return stem if stem.endswith(IMAGE_SUFFIXES) else stem + name.suffix.lower()


def _identity(name: Path) -> tuple[str | int, ...]:
    """The words and numbers that are left without the role words."""
    parts = re.findall(r"\d+|[^\W\d_]+", ROLE_WORDS.sub(" ", _stem(name)))
    return tuple(int(part) if part.isdecimal() else part for part in parts) or (_stem(name),)
