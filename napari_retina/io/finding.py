"""The image files in a folder."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from napari_retina.io.dicom import DICOM_SUFFIXES, is_dicom
from napari_retina.io.tags import read_origin

IMAGE_SUFFIXES = (
    ".jpg",
    ".jpeg",
    ".png",
    ".tif",
    ".tiff",
    ".ppm",
    ".pgm",
    ".bmp",
    ".gif",
    *DICOM_SUFFIXES,
)

# A sub-folder with one of these files holds our results, not photographs.
PROJECT_FILE = "retina-project.json"
EXPORT_MARKER = ".retina-export"

PROJECT_FOLDER = "retina-project"


def find_images(folder: Path) -> list[Path]:
    """List the image files in and below a folder, less hidden ones such as `._x.jpg`."""
    return [folder / name for name in find_image_names(folder)]


def find_image_names(folder: Path) -> list[str]:
    """List the same, sorted, relative to the folder and with forward slashes."""
    return sorted(_image_names(folder))


def find_photograph_names(folder: Path) -> list[str]:
    """List the same, less the labels and other results that we wrote among the photographs."""
    originals, copies = [], []
    for name in find_image_names(folder):
        origin = None
        if name.lower().endswith(".png"):
            with suppress(OSError):  # Opening it as a photograph will say what is wrong.
                origin = read_origin(f"{folder}/{name}")
        if origin is None:
            originals.append(name)
        elif origin.content == "photograph":
            copies.append(name)
    # A folder of nothing but enhanced or exported photographs is meant to be used as it is.
    return originals or copies


def holds_a_project(name: str, contents: Collection[str]) -> bool:
    """Whether a folder is a project's, even one that has lost its project file."""
    has_work = "records" in contents or "decisions" in contents
    has_our_marks = name == PROJECT_FOLDER or "locks" in contents
    return PROJECT_FILE in contents or (has_work and has_our_marks)


def without_image_suffix(path: Path) -> str:
    """The file's name. What follows the last dot of a DICOM number is no suffix."""
    return path.name if path.suffix[1:].isdigit() else path.stem


def _image_names(top: Path) -> Iterator[str]:
    """Links to folders are followed last, so that a folder is listed under its own name."""
    waiting, visited = [(str(top), "")], set()
    unreadable: list[OSError] = []
    while waiting:
        # Plain strings are much faster than paths, which counts with a folder for each visit.
        start, start_prefix = waiting.pop(0)
        real_start = os.path.realpath(start)
        for parent, folders, files in os.walk(start, onerror=unreadable.append):
            below = parent[len(start) :].lstrip(os.sep)
            prefix = f"{start_prefix}{below.replace(os.sep, '/')}/" if below else start_prefix
            own_name = prefix[:-1].rpartition("/")[2]
            is_ours = EXPORT_MARKER in files or holds_a_project(own_name, [*folders, *files])
            real = f"{real_start.rstrip(os.sep)}{os.sep}{below}".rstrip(os.sep)
            if real in visited or (is_ours and prefix):
                folders.clear()
                continue
            visited.add(real)
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            paths = {f"{parent}{os.sep}{name}": f"{prefix}{name}/" for name in folders}
            waiting += [one for one in paths.items() if os.path.islink(one[0])]  # noqa: PTH114
            yield from (prefix + name for name in files if _is_image(parent, name))

    # A folder that cannot be read is listed like a file, so that opening it says what is wrong.
    for error in unreadable:
        if Path(error.filename) != top:
            yield Path(error.filename).relative_to(top).as_posix()


def _is_image(parent: str, name: str) -> bool:
    if name.startswith(".") or name == "DICOMDIR":
        return False
    if name.lower().endswith(IMAGE_SUFFIXES):
        return True
    # Archives name DICOM files IM0001, or by a number with dots.
    with suppress(OSError):
        return ("." not in name or name[-1].isdigit()) and is_dicom(Path(parent, name))
    return False
