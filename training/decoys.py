"""Making brightness a poor guide to the disc, so that the landmark model learns from the vessels.

The labelled sets show bright discs and little else that is bright. Clinics also bring reflections,
scars, large bleeds, dim discs, and infrared pictures in which the disc is dark.
"""

import math

import cv2
import numpy as np

from napari_retina.imaging.background import masked_blur
from napari_retina.imaging.resample import resize

DISC_RADIUS = 0.08  # This is a usual disc's radius, as a share of the field's diameter.
# Each kind of patch is a log gain of red, green and blue.
BLEED = (-0.5, -1.1, -0.6)
SCAR = (0.25, 0.6, 0.6)
DARK_DISC_SHARE = 0.25  # Dark discs are this much rarer than the other decoys.


def add_decoys(
    photograph: np.ndarray,
    planes: np.ndarray,
    diameter: float,
    probability: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Apply each decoy, with the given probability, to a (rows, cols, 3) uint8 photograph.

    `planes` holds the targets of the disc and the fovea, and then where the disc is unsure.
    """
    radius = DISC_RADIUS * diameter
    disc, _, unsure = cv2.split(planes.astype(np.float32) / 255)
    is_lit = photograph.max(axis=2) > 10
    # Decoys leave the disc and the fovea in view, so that the targets stay true.
    is_free = is_lit & (planes.max(axis=2) == 0)
    free = cv2.GaussianBlur(is_free.astype(np.float32), (0, 0), 1)[..., None]

    image = photograph.astype(np.float32)
    if rng.random() < probability:
        image = _with_dim_disc(image, disc + unsure, is_lit, radius, rng)
    for colour in (BLEED, SCAR):
        if rng.random() < probability / 2:
            patches = _patches(is_lit.shape, radius, rng) * free
            image *= np.exp(patches * np.float32(rng.uniform(0.4, 1.2)) * colour)
    if rng.random() < probability:
        image += _reflections(is_lit, radius, rng) * free
    # Only an outline says exactly which pixels to darken.
    if not unsure.any() and rng.random() < DARK_DISC_SHARE * probability:
        image = _as_infrared(image, disc, is_lit, radius, rng)
    return image.clip(0, 255).astype(np.uint8)


def _with_dim_disc(
    image: np.ndarray,
    disc: np.ndarray,
    is_lit: np.ndarray,
    radius: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Bring the disc's brightness most of the way to that of its surroundings."""
    near = masked_blur(image + 1, is_lit, radius / 4) + 1
    far = masked_blur(image + 1, is_lit & (disc < 0.5), radius) + 1
    strength = rng.uniform(0.4, 1) * cv2.GaussianBlur(disc, (0, 0), radius / 8)
    return image * (far / near) ** strength[..., None]


def _patches(shape: tuple[int, ...], radius: float, rng: np.random.Generator) -> np.ndarray:
    """Draw ragged patches about as large as a disc, as (rows, cols, 1) from 0 to 1."""
    noise = np.zeros(shape, np.float32)
    for spacing, weight in ((1.5 * radius, 1), (0.4 * radius, 0.25)):
        knots = [math.ceil(side / spacing) for side in shape]
        noise += weight * resize(rng.standard_normal(knots, np.float32), shape, cv2.INTER_CUBIC)
    patches = (noise - rng.uniform(0.8, 1.6)) * rng.uniform(2, 8)
    return patches.clip(0, 1)[..., None]


def _reflections(is_lit: np.ndarray, radius: float, rng: np.random.Generator) -> np.ndarray:
    """Draw the light that a few oval or oblong reflections add."""
    light = np.zeros((*is_lit.shape, 3), np.float32)
    for _ in range(rng.integers(1, 5)):
        centre_xy = rng.uniform(0, is_lit.shape[::-1]).tolist()
        size = 2 * radius * rng.uniform(0.3, 1.3) * np.exp(rng.normal(0, 0.25, 2))
        box = (centre_xy, size.tolist(), rng.uniform(0, 180))
        colour = (rng.uniform(20, 160) * rng.uniform((0.6, 0.6, 0.2), 1)).tolist()
        if rng.random() < 3 / 4:
            cv2.ellipse(light, box, colour, cv2.FILLED)
        else:
            cv2.fillConvexPoly(light, cv2.boxPoints(box).astype(np.int32), colour)
    return cv2.GaussianBlur(light, (0, 0), radius * rng.uniform(0.03, 0.25))


def _as_infrared(
    image: np.ndarray,
    disc: np.ndarray,
    is_lit: np.ndarray,
    radius: float,
    rng: np.random.Generator,
) -> np.ndarray:
    """Make the picture grey and the disc dark, at times with a bright cup."""
    green = image[..., 1:2] + 1
    near = masked_blur(green, is_lit, radius / 4) + 1
    far = masked_blur(green, is_lit & (disc < 0.5), radius) + 1
    depth = cv2.distanceTransform((disc > 0.5).view(np.uint8), cv2.DIST_L2, 3)
    is_cup = depth > rng.uniform(0.45, 1.2) * depth.max()
    rim = cv2.GaussianBlur(disc * ~is_cup, (0, 0), radius * rng.uniform(0.05, 0.12))
    darkened = green * (rng.uniform(0.35, 0.8) * far / near) ** rim[..., None]
    return np.repeat(darkened, 3, axis=2)
