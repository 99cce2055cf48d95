"""How long work reports to whoever waits for it."""

from collections.abc import Callable

# It takes the share that is done. An exception from it stops the work.
Progress = Callable[[float], None]


def ignore_progress(share: float) -> None:
    """Stand in when nobody watches."""
