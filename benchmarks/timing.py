"""Small helpers that the benchmarks share."""

import resource
import statistics
import time


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def median_seconds(work, inputs):
    """After one run that is not counted."""
    work(inputs[0])
    return statistics.median(seconds(lambda one=one: work(one)) for one in inputs)


def peak_megabytes():
    """Of this process so far, as Linux reports it."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def show(name, value, unit):
    print(
        f"{name:52}{value:9.3f} {unit}" if value < 10 else f"{name:52}{value:9.0f} {unit}",
        flush=True,
    )
