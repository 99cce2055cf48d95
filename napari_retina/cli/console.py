"""Messages and progress bars, on standard error so that results can be piped."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from napari_retina.errors import RetinaError, naming

console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def report(message: str) -> None:
    console.print(message)


def for_each_file(title: str, files: Collection[Path], work: Callable[[Path], object]) -> int:
    """Work through files behind a progress bar, naming those that fail. Returns their number."""
    failures = 0
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console) as bar:
        for path in bar.track(files, description=title):
            try:
                with naming(path):
                    work(path)
            except RetinaError as error:
                report(f"Failed: {error}")
                failures += 1
    return failures


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Gives the function to report the share that is done to."""
    with Progress(console=console) as bar:
        task = bar.add_task(title, total=1)
        yield lambda share: bar.update(task, completed=share)
        bar.update(task, completed=1)
