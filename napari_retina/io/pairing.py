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

# These words say what a file holds or who made it, not which eye it shows. They count only where
# no other letter touches them.
ROLE_WORDS = re.compile(
    r"(?<![^\W\d_])"
    r"(?:(?:av)?manual[12]?|(?<!\d)(?:1st|2nd)ho|(?<=\.)(?:ah|vk)$|gt|av|fov|test|train(?:ing)?"
    r"|masks?|labels?|vessels?|pred(?:ictions?)?|seg(?:mentation)?|image|img|im)"
    r"(?![^\W\d_])"
)


@dataclass(frozen=True)
class Pairing:
    """The pairs, and the files of both folders that have no partner or more than one."""

    pairs: list[tuple[Path, Path]]
    unpaired: list[Path]


def pair_folders(first: Path, second: Path) -> Pairing:
    first_names = label_names(first)
    second_names = label_names(second)
    pairs = pair_names(first_names, second_names)
    paired = {path for pair in pairs for path in pair}
    unpaired = [path for path in [*first_names, *second_names] if path not in paired]
    return Pairing(pairs, sorted(unpaired))


def label_names(folder: Path) -> dict[Path, Path]:
    """Map each of a folder's files to the name by which it pairs."""
    names = one_name_for_each_set(folder, find_image_names(folder))
    if not names:
        problem = "holds no image files" if folder.is_dir() else "is not a folder"
        raise RetinaError(f"{folder} {problem}")
    return names


def pair_names(first: dict[Path, Path], second: dict[Path, Path]) -> list[tuple[Path, Path]]:
    """Pair files by ever looser readings of their names, and only where that is one to one."""
    first_unpaired = dict(first)
    second_unpaired = dict(second)
    pairs = []
    for reading in (_with_extension, _stem, _without_role_words):
        first_groups = _group(first_unpaired, reading)
        second_groups = _group(second_unpaired, reading)
        for key, first_files in first_groups.items():
            second_files = second_groups.get(key, [])
            if len(first_files) != 1 or len(second_files) != 1:
                continue
            file, partner = first_files[0], second_files[0]
            if not _are_of_different_splits(file, partner):
                pairs.append((file, partner))
                del first_unpaired[file]
                del second_unpaired[partner]
    if not pairs:
        first_example = min(first, default="nothing")
        second_example = min(second, default="nothing")
        raise RetinaError(
            "no files pair by name; "
            f"the first on each side are {first_example} and {second_example}"
        )
    return sorted(pairs)


def _group(
    names: dict[Path, Path], reading: Callable[[Path], Hashable]
) -> dict[Hashable, list[Path]]:
    """Group the files that are in the same sub-folder and whose names read the same."""
    groups: dict[Hashable, list[Path]] = defaultdict(list)
    for path, name in names.items():
        groups[name.parent, reading(name)].append(path)
    return groups


def _are_of_different_splits(first: Path, second: Path) -> bool:
    """Tell whether one is named as a training file and the other as a test file."""
    first_split = set(re.findall("train|test", _stem(first)))
    second_split = set(re.findall("train|test", _stem(second)))
    if not first_split or not second_split:
        return False
    return first_split != second_split


def _stem(name: Path) -> str:
    return unicodedata.normalize("NFC", without_image_suffix(name)).casefold()


def _with_extension(name: Path) -> str:
    """Read a name so that `eye.tif` and its labels, `eye.tif.png`, both give `eye.tif`."""
    stem = _stem(name)
    if stem.endswith(IMAGE_SUFFIXES):
        return stem
    return _stem(Path(name.name + ".png"))


def _without_role_words(name: Path) -> tuple[str | int, ...]:
    """Read a name as the words and numbers that are left when the role words are removed."""
    stem = _stem(name)
    remainder = ROLE_WORDS.sub(" ", stem)
    parts = re.findall(r"\d+|[^\W\d_]+", remainder)
    if not parts:
        return (stem,)
    return tuple(int(part) if part.isdecimal() else part for part in parts)
