"""The one loop over photographs that every command, export and import uses."""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from napari_retina.batch.report import Report
from napari_retina.batch.workers import MOST_THREADS, Workers
from napari_retina.errors import RetinaError
from napari_retina.progress import Progress, ignore_progress

Item = TypeVar("Item")
Prepared = TypeVar("Prepared")
Outcome = TypeVar("Outcome")

ONE_THREAD = Workers(threads=1)


def run_each(
    work: Callable[[Item], Outcome],
    items: Mapping[str, Item],
    report: Report,
    progress: Progress = ignore_progress,
    workers: Workers = ONE_THREAD,
) -> Iterator[tuple[str, Outcome]]:
    """Yield each item's name with its outcome as it ends. A failure goes into the report."""
    return prepare_and_run_each(lambda item: item, work, items, report, progress, workers)


def prepare_and_run_each(
    prepare: Callable[[Item], Prepared],
    work: Callable[[Prepared], Outcome],
    items: Mapping[str, Item],
    report: Report,
    progress: Progress = ignore_progress,
    workers: Workers = ONE_THREAD,
) -> Iterator[tuple[str, Outcome]]:
    """Do the same in two parts, of which `prepare` always runs on this machine.

    A cluster's workers are thus handed all that only this user can see.
    """
    workers = workers.at_most(len(items))

    def has_succeeded(name: str, outcome: object) -> bool:
        if isinstance(outcome, RetinaError):
            report.failed[name] = str(outcome)
        return not isinstance(outcome, RetinaError)

    def prepared_here() -> Iterator[tuple[str, Prepared]]:
        here = Workers(min(workers.threads or 1, MOST_THREADS))
        for name, outcome in here.run(prepare, items.items()):
            if has_succeeded(name, outcome):
                yield name, outcome  # type: ignore[misc]

    if workers.is_elsewhere:
        outcomes = workers.run(work, prepared_here())
    else:
        outcomes = workers.run(lambda item: work(prepare(item)), items.items())
    for ended, (name, outcome) in enumerate(outcomes, 1):
        if has_succeeded(name, outcome):
            yield name, outcome  # type: ignore[misc]
        progress(ended / len(items))
