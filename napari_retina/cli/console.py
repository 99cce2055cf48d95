"""Messages and progress bars, on standard error so that results can be piped."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def report(message: str) -> None:
    console.print(harmless(message))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print aligned columns on standard output."""
    lines = [headings, *([harmless(cell) or "-" for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def harmless(text: str) -> str:
    """Spell out control characters, by which a file's name could command the terminal."""
    return CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Give the function to report the share that is done to."""
    with Progress(console=console) as bar:
        task = bar.add_task(title, total=1)
        yield lambda share: bar.update(task, completed=share)
        bar.update(task, completed=1)
