"""How far a run has come, and its learning rate there."""

import math

from napari_retina.jobs.recipe import Schedule

from .checkpoint import RunState

PEAK_AFTER_VERDICT = 0.7  # This is a share of the first peak.
NOTICEABLE_DELAY = 0.2  # This is a share of the run's minutes.


def progress_of(schedule: Schedule, state: RunState) -> float:
    """Give the share of the run that is done, by steps or by time, whichever is further.

    Time counts only as far as the least steps keep up with it, so that a slow or busy machine
    goes through the whole schedule, and not just a few steps of it.
    """
    by_steps = state.step / (schedule.steps or math.inf)
    by_least_steps = state.step / schedule.least_steps if schedule.least_steps else 1
    return min(1, max(by_steps, min(_by_time(schedule, state), by_least_steps)))


def is_behind_the_clock(schedule: Schedule, state: RunState) -> bool:
    return _by_time(schedule, state) > progress_of(schedule, state) + NOTICEABLE_DELAY


def learning_rate(schedule: Schedule, state: RunState, verdict_at: float) -> float:
    """Rise linearly during the warm-up, hold the peak, and fall linearly during the decay.

    After a verdict all of that is done again, so that both the judged and the last model settle.
    """
    progress, peak = progress_of(schedule, state), schedule.learning_rate * state.plateau_factor
    if state.is_judged:
        progress = (progress - verdict_at) / (1 - verdict_at)
        peak *= PEAK_AFTER_VERDICT
    else:
        progress /= verdict_at
    rising = (progress + 1e-3) / max(schedule.warm_up, 1e-9)
    falling = (1 - progress) / max(schedule.decay, 1e-9)
    return peak * max(0, min(1, rising, falling))


def _by_time(schedule: Schedule, state: RunState) -> float:
    return state.seconds / 60 / (schedule.minutes or math.inf)
