"""Labels kept as separate masks, named `artery/eye.png` or `eye_artery.png` and so on.

A third mask, of all vessels, is optional.
"""

import re
from pathlib import Path

# The names of a set use either the singular or the plural for all of its structures.
SPELLINGS = [
    {"artery": "artery", "vein": "vein", "vessel": "vessel"},
    {"artery": "arteries", "vein": "veins", "vessel": "vessels"},
]


def mask_set(path: Path) -> dict[str, Path]:
    """Find the files of the set that `path` belongs to, by structure. Without one, give {}."""
    text = path.absolute().as_posix()
    for words in SPELLINGS:
        matches = list(_pattern_for(words).finditer(text))
        for match in reversed(matches):  # The word nearest to the file's name is tried first.
            before = text[: match.start()]
            after = text[match.end() :]
            files = {}
            for structure, word in words.items():
                file = Path(before + _in_case_of(match[0], word) + after)
                if file.is_file():
                    files[structure] = file
            if "artery" in files and "vein" in files:
                return files
    return {}


def one_name_for_each_set(folder: Path, names: list[str]) -> dict[Path, Path]:
    """Map label files to names for pairing. A set counts once, under its name without the word."""
    root = folder.absolute()
    pairing_names = {}
    for name in names:
        path = folder / name
        files = mask_set(path)
        if not files:
            pairing_names[path] = Path(name)
        # The artery mask stands for its set, unless it lies outside the folder.
        elif path.samefile(files["artery"]) or not files["artery"].is_relative_to(root):
            pairing_names[path] = _without_structure_words(name)
    return pairing_names


def _without_structure_words(name: str) -> Path:
    for words in SPELLINGS:
        name = _pattern_for(words).sub("", name)
    parts = [part.strip("_- ") for part in name.split("/")]
    return Path(*parts)  # Path drops the parts that have become empty.


def _in_case_of(example: str, word: str) -> str:
    """Write a lower-case word with capitals where the example has them."""
    if example.isupper():
        return word.upper()
    if example.istitle():
        return word.title()
    return word


def _pattern_for(words: dict[str, str]) -> re.Pattern[str]:
    """Match any of the words, in any case, unless it is part of a longer word."""
    alternatives = "|".join(words.values())
    return re.compile(rf"(?<![a-z])(?:{alternatives})(?![a-z])", re.IGNORECASE)
