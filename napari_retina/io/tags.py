"""The text chunks by which we know a PNG file as one that we wrote."""

import hashlib
import os
import zlib
from pathlib import Path
from typing import Literal, NamedTuple

from napari_retina.io.atomic import write_atomically

PNG_HEADER = 33  # The signature and the first chunk take this many bytes; our tags follow them.
TAG_PREFIX = b"tEXtnapari-retina "
CODING_TAG = "napari-retina coding"
ORIGIN_TAG = "napari-retina origin"
LONGEST_TAG = 160  # bytes

# A "photograph" is a copy of one, perhaps enhanced. Anything else is a "drawing".
Content = Literal["photograph", "drawing"]


class Origin(NamedTuple):
    """What a file that we wrote says about itself."""

    content: str
    key: str = ""  # This names what it was made from, if it says so.
    checksum: str = ""  # This covers all that follows the tag.


def with_tag(png: bytes, keyword: str, text: str) -> bytes:
    """Insert a text chunk. Pillow could do so too, but takes several times as long to encode."""
    tag = f"tEXt{keyword}\0{text}".encode()
    chunk = (len(tag) - 4).to_bytes(4) + tag + zlib.crc32(tag).to_bytes(4)
    return png[:PNG_HEADER] + chunk + png[PNG_HEADER:]


def write_with_origin(path: Path, png: bytes, content: Content, key: str) -> None:
    """Write a result that says what it was made from. The key must hold no space."""
    text = f"{content} {key} {_checksum(png[PNG_HEADER:])}"
    write_atomically(path, with_tag(png, ORIGIN_TAG, text))


def read_origin(path: str | os.PathLike[str]) -> Origin | None:
    """Read the start of a file. None means that we did not write it."""
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a listing passes plain strings)
        chunk = file.read(PNG_HEADER + LONGEST_TAG)[PNG_HEADER:]
    if not chunk.startswith(TAG_PREFIX, 4):
        return None
    length = int.from_bytes(chunk[:4])
    keyword, _, text = chunk[8 : 8 + length].decode("latin-1").partition("\0")
    if keyword == ORIGIN_TAG:
        return Origin(*text.split(" ", 2))
    return Origin("drawing")


def is_unaltered(path: Path, origin: Origin) -> bool:
    """Whether the file is still as we wrote it. Some editors keep the tag when they save."""
    chunks = path.read_bytes()[PNG_HEADER:]
    tag_length = int.from_bytes(chunks[:4]) + 12  # A chunk's length, type and CRC take 12 bytes.
    return _checksum(chunks[tag_length:]) == origin.checksum


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
