"""Running one function over many photographs at once, with only a few in flight."""

import logging
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self, TypeVar

import psutil

from napari_retina.errors import RetinaError, cause_of

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_THREADS = 16
FEWEST_FOR_PROCESSES = 16  # Each takes a few seconds to start.
BYTES_FOR_A_PROCESS = 1500 * 10**6
PROCESS_SETTINGS = {
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM", "MKL_NUM_THREADS"], "1"),
    # A process that has grown by this is replaced. One photograph can exceed loky's default.
    "LOKY_MAX_MEMORY_LEAK_SIZE": str(BYTES_FOR_A_PROCESS),
}
CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Workers:
    """Threads of this process, processes of this machine, or a Dask cluster."""

    threads: int | None = None  # By default there is one for each core.
    scheduler: str | None = None
    # Work that is mostly Python needs processes, as threads would take turns at it.
    processes: bool = False
    spare_cores: int = 0  # So many are left to a window.

    @property
    def is_elsewhere(self) -> bool:
        return self.processes or self.scheduler is not None

    def at_most(self, photographs: int) -> Self:
        """Use no more threads than there are photographs, so that one gets all the cores."""
        if self.processes and not self.scheduler and photographs >= FEWEST_FOR_PROCESSES:
            room = psutil.virtual_memory().available // BYTES_FOR_A_PROCESS
            processes = self.threads or max(1, min(cores() - self.spare_cores, room))
            return replace(self, threads=min(processes, photographs))
        # More threads than one would leave none of the GIL for a window.
        threads = 1 if self.spare_cores else self.threads or min(cores(), MOST_THREADS)
        return replace(self, threads=max(1, min(threads, photographs)), processes=False)

    def run(
        self, function: Callable[[Item], Result], named_items: Iterable[tuple[str, Item]]
    ) -> Iterator[tuple[str, Result | RetinaError]]:
        """Yield each name with its result, or with why there is none, as they end."""
        waiting = iter(named_items)
        running: dict[Future[Result], str] = {}
        local = self._process_pool if self.processes else self._pool
        with self._cluster() if self.scheduler else local() as (executor, capacity):
            while True:
                room = max(0, 2 * capacity() - len(running))
                for name, item in islice(waiting, room):
                    running[executor.submit(function, item)] = name
                if not running:
                    return
                ended = wait(running, 1, FIRST_COMPLETED).done
                for future in [future for future in running if future in ended]:
                    yield running.pop(future), _outcome(future)

    @contextmanager
    def _pool(self) -> Iterator[tuple[Executor, Callable[[], int]]]:
        threads = self.threads or 1
        with ExitStack() as stack:
            # A core for each photograph is faster than all cores on each in turn.
            if threads > 1 and "torch" in sys.modules:  # Work without a model never loads it.
                import torch  # This waits if another thread is still importing it.

                before = torch.get_num_threads()
                stack.callback(torch.set_num_threads, before)
                torch.set_num_threads(max(1, before // threads))
            pool = ThreadPoolExecutor(threads, "batch")
            stack.callback(pool.shutdown, cancel_futures=True)
            yield pool, lambda: threads

    @contextmanager
    def _process_pool(self) -> Iterator[tuple[Executor, Callable[[], int]]]:
        # Unlike the standard pool, this one does not run the user's script again in each process.
        from loky import ProcessPoolExecutor

        warnings.filterwarnings("ignore", "A worker was restarted", module="loky")
        count = self.threads or 1
        pool = ProcessPoolExecutor(count, initializer=_start_process, env=PROCESS_SETTINGS)
        try:
            yield pool, lambda: count
        except BrokenExecutor as error:
            raise RetinaError(
                "a worker has died, perhaps for want of memory; a rerun with fewer workers resumes"
            ) from error
        finally:
            pool.shutdown(kill_workers=True)

    @contextmanager
    def _cluster(self) -> Iterator[tuple[Executor, Callable[[], int]]]:
        try:
            from distributed import Client
        except ImportError as error:
            raise RetinaError("a cluster needs: pip install 'napari-retina[cluster]'") from error
        try:
            client = Client(self.scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise RetinaError(f"no Dask scheduler answers at {self.scheduler}") from error

        def capacity() -> int:
            """Asked anew each time, as workers come and go."""
            if client.status != "running":
                raise RetinaError("the Dask scheduler has gone; the same command resumes")
            return max(1, sum(client.nthreads().values()))

        with client:
            yield client.get_executor(pure=False), capacity


def _start_process() -> None:
    """Leave Ctrl+C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = psutil.Process().parent()

    def end_with_the_parent() -> None:
        while parent and parent.is_running() and psutil.Process().ppid() == parent.pid:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=end_with_the_parent, daemon=True).start()


def cores() -> int:
    """Count the cores that this process may use, which under a job scheduler are not all."""
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1


def _outcome(future: Future[Result]) -> Result | RetinaError:
    try:
        return future.result()
    except RetinaError as error:
        return error
    except BrokenExecutor:
        raise
    except OSError as error:
        return RetinaError(cause_of(error))
    except Exception as error:  # One photograph must not end a cohort.
        logging.getLogger(__name__).debug("a photograph failed", exc_info=True)
        return RetinaError(f"an unexpected failure, {error!r}")
