"""Results on disk. Any of it may be deleted or damaged at any time, and is then made again."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import imagecodecs

from napari_retina.analysis.analysis import Cache
from napari_retina.analysis.result import Result
from napari_retina.io.atomic import write_atomically

CACHE_FOLDER = "cache"
KEPT_OF_EACH = 2  # With two, trying another model leaves the project's own results in place.
CHECKSUM_BYTES = 32


@dataclass(frozen=True)
class FolderCache(Cache):
    folder: Path
    keeps_large: bool = True

    def read(self, photograph: str, result: Result, key: str) -> bytes | None:
        with suppress(OSError):
            return unsealed(self._file(photograph, result, key).read_bytes(), key)
        return None

    def wants(self, result: Result) -> bool:
        return self.keeps_large or not result.is_large

    def write(self, photograph: str, result: Result, key: str, content: bytes) -> None:
        path = self._file(photograph, result, key)
        with suppress(OSError):  # A full or read-only disk only makes the next run slower.
            self.folder.mkdir(exist_ok=True)  # This must not bring back a project that has moved.
            write_atomically(path, sealed(content, key), durable=False)
            others = [file for file in path.parent.glob(f"{result.name}-*") if file != path]
            others.sort(key=lambda file: -file.stat().st_mtime_ns)
            for file in others[KEPT_OF_EACH - 1 :]:
                file.unlink()

    def holds_any(self, photograph: str, result_name: str) -> bool:
        """Whether such a result was ever made, with whatever settings."""
        return any((self.folder / photograph).glob(f"{result_name}-*"))

    def _file(self, photograph: str, result: Result, key: str) -> Path:
        return self.folder / photograph / f"{result.name}-{key}"


def sealed(content: bytes, key: str) -> bytes:
    """Compress, and put first a checksum that also covers the key."""
    packed = bytes(imagecodecs.zstd_encode(content, level=1))
    return hashlib.sha256(key.encode() + packed).digest() + packed


def unsealed(stored: bytes, key: str) -> bytes | None:
    """None means that it is damaged, or was made for another key."""
    checksum, packed = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
    if hashlib.sha256(key.encode() + packed).digest() != checksum:
        return None
    return bytes(imagecodecs.zstd_decode(packed))
