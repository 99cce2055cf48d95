"""What the measures of tortuosity have in common."""

from collections.abc import Callable

import numpy as np

from napari_retina.measures.centrelines import arc_length

# A line with a chord below this share of the field's diameter is too short to show a bend, or
# else it is a closed loop.
SHORTEST_CHORD = 0.03


def chord_length(points: np.ndarray) -> float:
    """Measure the straight distance between a line's ends."""
    return abs(points[-1] - points[0])


def arc_over_chord(points: np.ndarray) -> float:
    """Divide a line's length by the distance between its ends."""
    return arc_length(points) / chord_length(points)


def mean_tortuosity(
    tortuosity: Callable[[np.ndarray], float], lines: list[np.ndarray], diameter: float
) -> float | str:
    """Average a tortuosity over the lines that are long enough, or say that there are none."""
    lines = [line for line in lines if chord_length(line) >= SHORTEST_CHORD * diameter]
    if not lines:
        return "too short for a tortuosity"
    # Weighting by the chord keeps one vessel that loops back from ruling the mean.
    chords = [chord_length(line) for line in lines]
    return float(np.average([tortuosity(line) for line in lines], weights=chords))
