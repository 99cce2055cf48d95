"""A list that is kept on disk, so that memory does not grow with the number of photographs."""

import io
import pickle
import tempfile
import threading
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Generic, TypeVar

import imagecodecs

Item = TypeVar("Item")


class Shelf(Generic[Item]):
    """Its file has no name, so nothing else can read it, and it goes even if the process is killed.

    The file is put in a given folder, because the system's temporary folder may be held in memory.
    """

    def __init__(self, folder: Path) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 (It lasts as long as self.)
        weakref.finalize(self, self._file.close)
        self._places: list[tuple[int, int]] = []  # Each is an offset and a length.
        self._lock = threading.Lock()  # Several threads make views for a GPU.

    def append(self, item: Item) -> None:
        packed = imagecodecs.zstd_encode(pickle.dumps(item), level=1)
        with self._lock:
            self._places.append((self._file.seek(0, io.SEEK_END), len(packed)))
            self._file.write(packed)

    def __getitem__(self, index: int) -> Item:
        offset, length = self._places[index]
        with self._lock:
            self._file.seek(offset)
            packed = self._file.read(length)
        return pickle.loads(imagecodecs.zstd_decode(packed))

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[Item]:
        return (self[index] for index in range(len(self)))
