"""Writing a file so that a crash leaves the old one or the new one, never a part."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

# Windows refuses to replace, open or delete a file while another process is busy with it.
retry_if_locked = retry(
    retry=retry_if_exception_type(PermissionError),
    wait=wait_exponential(0.01),
    stop=stop_after_attempt(10),
    reraise=True,
)


def write_atomically(path: Path, content: bytes, durable: bool = True) -> None:
    """Replace the file with `content`, or leave it as it was if that fails."""
    with replacing(path, durable) as file:
        file.write(content)


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[BinaryIO]:
    """Give a file that takes the place of `path` if the block ends without an error.

    Only a `durable` one is sure to survive a power cut, which means waiting for the disk.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with temporary.open("wb") as file:
            yield file
            file.flush()
            if durable:
                os.fsync(file.fileno())
        retry_if_locked(temporary.replace)(path)
    finally:
        temporary.unlink(missing_ok=True)
