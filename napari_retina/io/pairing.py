"""Pairing the files of two folders by name, as `21_training.tif` with `21_manual1.gif`."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from pathlib import Path

from napari_retina.errors import RetinaError
from napari_retina.io.finding import IMAGE_SUFFIXES, find_image_names, without_image_suffix
from napari_retina.io.mask_sets import one_name_for_each_set

# Words that say what a file holds or who made it, not which eye it shows.
ROLE_WORDS = re.compile(
    r"(?<![^\W\d_])"
    r"(?:(?:av)?manual[12]?|(?<!\d)(?:1st|2nd)ho|(?<=\.)(?:ah|vk)$|gt|av|fov|test|train(?:ing)?"
    r"|masks?|labels?|vessels?|pred(?:ictions?)?|seg(?:mentation)?|image|img|im)"
    r"(?![^\W\d_])"
)


@dataclass(frozen=True)
class Pairing:
    pairs: list[tuple[Path, Path]]
    unpaired: list[Path]  # from both folders: no partner, or more than one


def pair_folders(first: Path, second: Path) -> Pairing:
    sides = label_names(first), label_names(second)
    pairs = pair_names(*sides)
    paired = {path for pair in pairs for path in pair}
    return Pairing(pairs, sorted(path for side in sides for path in side if path not in paired))


def label_names(folder: Path) -> dict[Path, Path]:
    """A folder's files, each with the name by which it pairs."""
    names = one_name_for_each_set(folder, find_image_names(folder))
    if not names:
        raise RetinaError(
            f"{folder} {'holds no image files' if folder.is_dir() else 'is not a folder'}"
        )
    return names


def pair_names(first: dict[Path, Path], second: dict[Path, Path]) -> list[tuple[Path, Path]]:
    """Pair files by ever looser readings of their names, and only where that is one to one."""
    waiting, pairs = (dict(first), dict(second)), []
    readings: list[Callable[[Path], Hashable]] = [_with_extension, _stem, _identity]
    for reading in readings:
        groups: dict[Hashable, tuple[list[Path], list[Path]]] = defaultdict(lambda: ([], []))
        for side, names in enumerate(waiting):
            for path, name in names.items():
                groups[name.parent, reading(name)][side].append(path)
        for ours, theirs in groups.values():
            if len(ours) == len(theirs) == 1 and not _of_two_splits(ours[0], theirs[0]):
                pairs.append((ours[0], theirs[0]))
                del waiting[0][ours[0]], waiting[1][theirs[0]]
    if not pairs:
        examples = " and ".join(str(min(side, default="nothing")) for side in (first, second))
        raise RetinaError(f"no files pair by name; the first on each side are {examples}")
    return sorted(pairs)


def _of_two_splits(*files: Path) -> bool:
    splits = [set(re.findall("train|test", _stem(file))) for file in files]
    return all(splits) and splits[0] != splits[1]


def _stem(name: Path) -> str:
    return unicodedata.normalize("NFC", without_image_suffix(name)).casefold()


def _with_extension(name: Path) -> str:
    """`eye.tif` and its labels `eye.tif.png` read the same."""
    stem = _stem(name)
    return stem if stem.endswith(IMAGE_SUFFIXES) else _stem(Path(name.name + ".png"))


def _identity(name: Path) -> tuple[str | int, ...]:
    """The words and numbers that are left without the role words."""
    parts = re.findall(r"\d+|[^\W\d_]+", ROLE_WORDS.sub(" ", _stem(name)))
    return tuple(int(part) if part.isdecimal() else part for part in parts) or (_stem(name),)
