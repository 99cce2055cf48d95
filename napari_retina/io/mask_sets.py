"""Labels kept as separate masks, named `artery/eye.png` or `eye_artery.png` and so on.

A third mask, of all vessels, is optional.
"""

import re
from pathlib import Path

WORDS = [
    {"artery": "artery", "vein": "vein", "vessel": "vessel"},
    {"artery": "arteries", "vein": "veins", "vessel": "vessels"},
]


def mask_set(path: Path) -> dict[str, Path]:
    """The files, by structure, of the set that a file is named as part of; else nothing."""
    text = path.absolute().as_posix()
    for words in WORDS:
        for match in reversed(list(_word(words).finditer(text))):
            style = str.upper if match[0].isupper() else str.title if match[0].istitle() else str
            before, after = text[: match.start()], text[match.end() :]
            files = {name: Path(before + style(word) + after) for name, word in words.items()}
            files = {name: file for name, file in files.items() if file.is_file()}
            if "artery" in files and "vein" in files:
                return files
    return {}


def one_name_for_each_set(folder: Path, names: list[str]) -> dict[Path, Path]:
    """Map label files to names for pairing. A set counts once, under its name without the word."""
    result, root = {}, folder.absolute()
    for name in names:
        path, files = folder / name, mask_set(folder / name)
        if not files:
            result[path] = Path(name)
        elif path.samefile(files["artery"]) or not files["artery"].is_relative_to(root):
            for words in WORDS:
                name = _word(words).sub("", name)
            result[path] = Path(*filter(None, (part.strip("_- ") for part in name.split("/"))))
    return result


def _word(words: dict[str, str]) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{'|'.join(words.values())})(?![a-z])", re.IGNORECASE)
