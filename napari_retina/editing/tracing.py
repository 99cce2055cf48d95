"""Finding the centreline of the vessel through some clicks, with the tracer and fast marching.

Points are in the working frame of the scene's evidence.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, map_coordinates

from napari_retina.editing.evidence import sample
from napari_retina.editing.marching import TravelTimes, rough_path
from napari_retina.editing.scene import Scene
from napari_retina.editing.strokes import evenly_spaced, lengths, normals, smoothed
from napari_retina.models.tracer import Strip, load_tracer

# These are in frame pixels.
CLICK_MISS = 2.0  # A click misses the centreline by about this.
ACROSS = np.arange(-2.5, 2.6, 0.5)  # The middle of the crest is sought among these offsets.
SMOOTHING = 2.0
LONGEST_LEG = 170  # The tracer has learnt no longer ones, so they get stops along a rough path.

EXPONENT = 0.7  # Marching takes this power of the probability as its vesselness.


class Leg(NamedTuple):
    """The centreline from one click to the next, and the tracer's probability at each point."""

    points: np.ndarray
    probabilities: np.ndarray


def centreline_through(scene: Scene, clicks: np.ndarray) -> np.ndarray:
    """Return the middle of the vessel through two or more clicks, with a point every pixel."""
    stops = [clicks[0]]
    for start, end in pairwise(clicks):
        if lengths(end - start) > LONGEST_LEG:
            way = rough_path(scene, start, end)
            stops.extend(evenly_spaced(way, LONGEST_LEG / 2)[1:-1])
        stops.append(end)
    return joined([follow(scene, np.array(pair)).points for pair in pairwise(stops)])


def joined(lines: list[np.ndarray]) -> np.ndarray:
    """Make one smooth line, with a point every pixel, of lines that follow each other."""
    return smoothed(evenly_spaced(np.vstack(lines), 1), SMOOTHING)


def follow(scene: Scene, clicks: np.ndarray) -> Leg:
    """Follow the vessel from one click to the next."""
    evidence = scene.evidence
    strip = Strip.between(clicks)
    is_labelled = sample(scene.labels, evidence.to_native(strip.to_frame(strip.pixels()))) > 0
    inputs = strip.inputs(strip.cut_from(evidence.contrast), is_labelled)
    probability = load_tracer().probabilities(inputs)[..., 0]

    start, end = (_likeliest_pixel_near(click, probability, strip) for click in strip.clicks)
    whole_strip = (slice(0, strip.shape[0]), slice(0, strip.shape[1]))
    path = TravelTimes(probability**EXPONENT, whole_strip, end).path_from(start)
    path = _on_crest(evenly_spaced(path, 1), probability)
    return Leg(strip.to_frame(path), sample(probability, path))


def _likeliest_pixel_near(click: np.ndarray, probability: np.ndarray, strip: Strip) -> np.ndarray:
    closeness = np.exp(-0.5 * (lengths(strip.pixels() - click) / CLICK_MISS) ** 2)
    # The small constant lets the nearest pixel win where there is no evidence at all.
    scores = (probability + 0.01) * closeness
    return np.array(np.unravel_index(scores.argmax(), scores.shape))


def _on_crest(path: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """Move a path sideways to the middle of the probability. The quickest way cuts corners."""
    sideways = normals(path, 3)
    places = path[:, None] + ACROSS[:, None] * sideways[:, None]
    weights = map_coordinates(probability, np.moveaxis(places, 2, 0), order=1) ** 2 + 1e-6
    shifts = gaussian_filter1d(weights @ ACROSS / weights.sum(axis=1), 1)
    return path + shifts[:, None] * sideways
