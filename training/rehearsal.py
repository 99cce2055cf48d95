"""Photographs as other cameras might have taken them, on which a model keeps its parent's answers.

Users do not have the data that the parent learnt from, so these are made from their own
photographs and from the sample.
"""

import math

import numpy as np

from napari_retina.imaging.field import find_field_of_view
from napari_retina.imaging.resample import resize, zoomed

# Another camera's field of view is between so many pixels wide. Sharper copies would be too like
# the user's own photographs, and keep the model from learning those.
DIAMETERS = (480, 800)
# The mean colour of a retina has a red level, green as a share of red, and blue as one of green.
RED, GREEN_SHARE, BLUE_SHARE = (120, 220), (0.35, 0.7), (0.25, 0.75)
GAMMA_DEVIATION = 0.15
MOST_NOISE = 2  # grey levels


def by_another_camera(photograph: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Give a photograph a random resolution, colour balance, contrast and noise."""
    diameter = math.exp(rng.uniform(*np.log(DIAMETERS)))
    field = find_field_of_view(photograph)
    mean_colour = photograph[::4, ::4][field.mask()[::4, ::4]].mean(axis=0)
    small = resize(photograph, zoomed(field.shape, diameter / field.diameter))

    shares = [rng.uniform(*limits) for limits in (RED, GREEN_SHARE, BLUE_SHARE)]
    colour = np.cumprod(shares)
    gamma = np.exp(rng.normal(0, GAMMA_DEVIATION, 3) + rng.normal(0, GAMMA_DEVIATION))
    recoloured = colour * (small / np.maximum(mean_colour, 1)) ** gamma
    noise = rng.normal(0, rng.uniform(0, MOST_NOISE), small.shape)
    return np.clip(recoloured + noise, 0, 255).astype(np.uint8)
