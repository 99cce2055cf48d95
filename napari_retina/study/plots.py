"""What a plot shows, for the panel and the report to draw."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from napari_retina.study.statistics import bland_altman

MOST_BARS = 40
TICKS = 5
LEAST_RANGE = 1e-4  # Values that differ by less than this share count as one.
MARGIN = 0.06  # This share of the values' range is left free at each end.


class Axis(NamedTuple):
    title: str
    low: float
    high: float

    @classmethod
    def around(cls, title: str, values: ArrayLike) -> Self:
        known = np.asarray(values, float)
        known = known[np.isfinite(known)]
        low, high = (known.min(), known.max()) if len(known) else (0, 1)
        is_a_range = high - low > LEAST_RANGE * abs(high)
        margin = MARGIN * (high - low if is_a_range else abs(high) or 1)
        return cls(title, float(low - margin), float(high + margin))

    def share(self, values: ArrayLike) -> np.ndarray:
        """Place values between 0 at the low end and 1 at the high one."""
        return (np.asarray(values, float) - self.low) / (self.high - self.low)

    def ticks(self) -> list[tuple[float, str]]:
        """List round values, each as its share of the axis and its text."""
        rough = (self.high - self.low) / TICKS
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        counts = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(float(self.share(count * step)), f"{count * step:g}") for count in counts]


class Bar(NamedTuple):
    left: float
    right: float
    height: int


@dataclass(frozen=True)
class Plot:
    x: Axis
    y: Axis
    # Each photograph has an x and a y, which may be NaN. In a histogram it lies on the ground.
    points: np.ndarray
    bars: list[Bar] = field(default_factory=list)
    levels: dict[str, float] = field(default_factory=dict)  # These are level lines, by title.

    def shares(self) -> np.ndarray:
        return np.column_stack([self.x.share(self.points[:, 0]), self.y.share(self.points[:, 1])])


def histogram(title: str, values: ArrayLike) -> Plot:
    figures = np.asarray(values, float)
    known = figures[np.isfinite(figures)]
    across = Axis.around(title, known)
    bar_count = min(MOST_BARS, 5 + math.isqrt(len(known)))
    counts, edges = np.histogram(known, bar_count, (across.low, across.high))
    bars = [Bar(*bar) for bar in zip(edges, edges[1:], counts, strict=False)]
    heights = Axis("Count", 0, max(TICKS, 1.05 * counts.max()))
    points = np.column_stack([figures, np.zeros(len(figures))])
    return Plot(across, heights, points, bars)


def scatter(x_title: str, x: ArrayLike, y_title: str, y: ArrayLike) -> Plot:
    points = np.column_stack([np.asarray(x, float), np.asarray(y, float)])
    return Plot(Axis.around(x_title, x), Axis.around(y_title, y), points)


def bland_altman_plot(title: str, first: ArrayLike, second: ArrayLike) -> Plot:
    readings = np.array([first, second], float)
    means, differences = readings.mean(axis=0), readings[1] - readings[0]
    bias, lower, upper = bland_altman(first, second)
    levels = {"+1.96 SD": upper, "bias": bias.value, "−1.96 SD": lower}
    levels = {name: level for name, level in levels.items() if np.isfinite(level)}
    heights = Axis.around("Second − first", [0, *differences, *levels.values()])
    points = np.column_stack([means, differences])
    return Plot(Axis.around(f"{title}, mean of both", means), heights, points, levels=levels)
