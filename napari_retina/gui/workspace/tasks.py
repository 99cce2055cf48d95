"""Work off the GUI thread, where only the newest request counts."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from qtpy.QtCore import QObject, Signal

from napari_retina.errors import RetinaError
from napari_retina.progress import Progress

T = TypeVar("T")


class _SupersededError(Exception):
    """This is raised inside work that has been cancelled or replaced, to end it early."""


class LatestTask(QObject):
    """A thread on which new work cancels the last, whose result is then never delivered."""

    busy_changed = Signal(bool)
    progressed = Signal(float)
    failed = Signal(str)
    _arrived = Signal(object, object)  # This one crosses to the GUI thread.

    def __init__(self) -> None:
        super().__init__()
        self._thread = ThreadPoolExecutor(1)
        self._ticket: object | None = None  # This identifies the request that is still wanted.
        self._arrived.connect(self._deliver)

    @property
    def busy(self) -> bool:
        return self._ticket is not None

    def start(self, work: Callable[[Progress], T], done: Callable[[T], Any]) -> None:
        """Run `work` on the thread, and pass its result to `done` on the GUI's thread.

        `work` gets a function to report progress to, which raises once the work is cancelled.
        """
        self._ticket = object()
        self.busy_changed.emit(True)
        self._thread.submit(self._run, self._ticket, work, done)

    def cancel(self) -> None:
        if self.busy:
            self._ticket = None
            self.busy_changed.emit(False)

    def _run(self, ticket: object, work: Callable[[Progress], T], done: Callable[[T], Any]) -> None:
        def progress(share: float) -> None:
            if ticket is not self._ticket:
                raise _SupersededError
            if share:
                self.progressed.emit(share)

        try:
            progress(0)  # The request may have been cancelled while it waited.
            result = work(progress)
            outcome = partial(done, result)
        except _SupersededError:
            return
        except Exception as error:
            message = str(error)
            if not isinstance(error, RetinaError):
                logging.getLogger(__name__).exception("a background task failed")
                message = f"Unexpected failure: {error!r}"
            outcome = partial(self.failed.emit, message)
        with suppress(RuntimeError):  # Qt has shut down meanwhile.
            self._arrived.emit(ticket, outcome)

    def _deliver(self, ticket: object, outcome: Callable[[], Any]) -> None:
        if ticket is self._ticket:
            self.cancel()  # The work is over, so this only ends the busy state.
            try:
                outcome()
            except RetinaError as error:
                self.failed.emit(str(error))
