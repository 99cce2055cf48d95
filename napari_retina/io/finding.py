"""The image files in a folder."""

import os
from contextlib import suppress
from pathlib import Path

from napari_retina.io.dicom import DICOM_SUFFIXES, is_dicom

IMAGE_SUFFIXES = (
    *(".jpg", ".jpeg", ".png", ".tif", ".tiff", ".ppm", ".pgm", ".bmp", ".gif"),
    *DICOM_SUFFIXES,
)

# A sub-folder with one of these files holds our results, not photographs.
PROJECT_FILE = "retina-project.json"
EXPORT_MARKER = ".retina-export"


def find_images(folder: Path) -> list[Path]:
    """In and below a folder, sorted, less hidden ones such as `._x.jpg`."""
    return [folder / name for name in find_image_names(folder)]


def find_image_names(folder: Path) -> list[str]:
    """The same, relative to the folder and with forward slashes."""
    names: list[str] = []
    visited: set[Path] = set()

    def list_unreadable(error: OSError) -> None:
        """Like a file, so that opening it says what is wrong."""
        if Path(error.filename) != folder:
            names.append(Path(error.filename).relative_to(folder).as_posix())

    for parent, folders, files in os.walk(folder, onerror=list_unreadable, followlinks=True):
        prefix, place = Path(parent).relative_to(folder).as_posix() + "/", Path(parent).resolve()
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        if place in visited or (visited and (PROJECT_FILE in files or EXPORT_MARKER in files)):
            folders.clear()
            continue
        visited.add(place)
        names += [prefix.removeprefix("./") + name for name in files if _is_image(parent, name)]
    return sorted(names)


def without_image_suffix(path: Path) -> str:
    """The file's name. What follows the last dot of a DICOM number is no suffix."""
    return path.name if path.suffix[1:].isdigit() else path.stem


def _is_image(parent: str, name: str) -> bool:
    if name.startswith(".") or name == "DICOMDIR":
        return False
    if name.lower().endswith(IMAGE_SUFFIXES):
        return True
    # Archives name DICOM files IM0001, or by a number with dots.
    with suppress(OSError):
        return ("." not in name or name[-1].isdigit()) and is_dicom(Path(parent, name))
    return False
