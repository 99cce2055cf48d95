"""The errors that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager


class RetinaError(Exception):
    """Bad input. The message names the cause, and is shown to users without a traceback.

    Examples
    --------
    >>> import napari_retina as retina
    >>> try:
    ...     retina.load_photograph("absent.jpg")
    ... except retina.RetinaError as error:
    ...     print(error)
    No such file or directory
    """


@contextmanager
def naming(culprit: object) -> Iterator[None]:
    """Put the name of the file at fault before the cause of any error in the block."""
    try:
        yield
    except RetinaError as error:
        raise RetinaError(f"{culprit}: {error}") from error
    except OSError as error:
        raise RetinaError(f"{culprit}: {cause_of(error)}") from error


def cause_of(error: Exception) -> str:
    """An error's message, without the number and path that the system adds to its own."""
    return getattr(error, "strerror", None) or str(error)
