"""Short names for content, which change whenever the content does."""

import hashlib
import os
from pathlib import Path

import numpy as np

Stamp = tuple[int, int, int, int]


def pixel_id(photograph: np.ndarray) -> str:
    """Name a photograph by its size and pixels, whatever its file is called or says besides."""
    rows, cols = photograph.shape[:2]
    digest = hashlib.sha256(np.ascontiguousarray(photograph).data).hexdigest()
    return f"{cols}x{rows}-{digest[:24]}"


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stamp_of(path: str | os.PathLike[str]) -> Stamp:
    """What the file system says of a file. While that stays the same, so does the file."""
    status = os.stat(path)  # noqa: PTH116 (a listing passes plain strings)
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def key_of(*parts: object) -> str:
    """Name a combination of values, each of which must show all its content in its `repr`."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]
