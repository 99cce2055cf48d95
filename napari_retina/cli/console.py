"""Messages and progress bars, on standard error so that results can be piped."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress

console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def report(message: str) -> None:
    console.print(message)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Give the function to report the share that is done to."""
    with Progress(console=console) as bar:
        task = bar.add_task(title, total=1)
        yield lambda share: bar.update(task, completed=share)
        bar.update(task, completed=1)
