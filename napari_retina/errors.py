"""The errors that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager


class RetinaError(Exception):
    """Bad input. The message names the cause and is shown without a traceback."""


@contextmanager
def naming(subject: object) -> Iterator[None]:
    """Put the name of the file at fault before the cause of any error in the block."""
    try:
        yield
    except RetinaError as error:
        raise RetinaError(f"{subject}: {error}") from error
    except OSError as error:
        raise RetinaError(f"{subject}: {error.strerror or error}") from error
