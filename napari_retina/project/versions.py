"""The format version that every JSON file of a project carries."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict

from napari_retina.errors import RetinaError
from napari_retina.io.atomic import write_atomically

FORMAT_VERSION = 4


class NewerFormatError(RetinaError):
    """The file is sound, but a later release wrote it."""


class Versioned(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    format_version: int = FORMAT_VERSION


Content = TypeVar("Content", bound=Versioned)


def parse_versioned(kind: type[Content], text: bytes, path: object) -> Content:
    with suppress(ValueError):  # This is twice as fast, but cannot say what is wrong.
        content = kind.model_validate_json(text)
        has_a_version = "format_version" in content.model_fields_set
        if has_a_version and content.format_version <= FORMAT_VERSION:
            return content
    try:
        fields = json.loads(text)
        if fields["format_version"] > FORMAT_VERSION:
            raise NewerFormatError(f"{path} is from a newer napari-retina; upgrade to open it")
        return kind.model_validate(fields)
    except (ValueError, KeyError, TypeError) as error:
        raise RetinaError(f"{path} is damaged") from error


def read_settings(kind: type[Content], path: Path) -> Content:
    """Read a file of settings, which need not exist."""
    try:
        return parse_versioned(kind, path.read_bytes(), path)
    except FileNotFoundError:
        return kind()
    except NewerFormatError:
        raise
    except (RetinaError, OSError) as error:
        raise RetinaError(
            f"{path} cannot be read; restore it, or delete it and make that setting again"
        ) from error


def write_versioned(path: Path, content: Versioned) -> None:
    # Unlike pydantic's own JSON, this can hold a file name that is no valid Unicode.
    fields = content.model_dump() | {"format_version": FORMAT_VERSION}
    write_atomically(path, json.dumps(fields).encode())
