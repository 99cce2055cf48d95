"""What spoils a clinic's photographs outright: haze, darkness, compression, shadows and glare."""

import math

import cv2
import numpy as np

from napari_retina.imaging.background import masked_blur
from napari_retina.imaging.resample import resize, zoomed

from .camera import compressed, multiplied, noisy

COARSE = 256  # Shadows and glare are smooth, so they are drawn at this size.


def spoil(
    image: np.ndarray, resolution: float, probability: float, rng: np.random.Generator
) -> np.ndarray:
    """Apply each mishap, with the given probability, to a (rows, cols, 3) uint8 photograph.

    `resolution` is the size at which the camera took it, as a share of its present size.
    """
    for mishap in (_shadows, _glare):
        if rng.random() < probability:
            image = mishap(image, rng)

    # Two of these together would leave labels on vessels that nobody could see.
    losses = (_haze, _darkness, _compression)
    if rng.random() >= len(losses) * probability:
        return image
    loss = losses[rng.integers(len(losses))]
    # Noise, grey levels and JPEG's blocks belong to the camera's own pixels.
    taken = resize(image, zoomed(image.shape, min(1, resolution)))
    return resize(loss(taken, rng), image.shape[:2], cv2.INTER_CUBIC)


def _shadows(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Darken a crescent at the rim, as a small pupil does, and add the shadows of dust."""
    shade = rng.uniform(0.3, 0.85) * _crescent(rng)
    for _ in range(rng.integers(5)):
        shade = np.maximum(shade, rng.uniform(0.1, 0.4) * _spot(rng, largest=0.05))
    return multiplied(image, np.dstack([1 - shade] * 3))


def _glare(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Add a bright crescent at the rim, and the reflections of the lens."""
    light = rng.uniform(0, 1) * _crescent(rng)
    for _ in range(rng.integers(4)):
        light += rng.uniform(0.1, 0.7) * _spot(rng, largest=0.12)
    colour = np.float32(140) * rng.uniform((0.6, 0.6, 0.3), 1).astype(np.float32)
    return cv2.add(image, resize(light[..., None] * colour, image.shape[:2]), dtype=cv2.CV_8U)


def _crescent(rng: np.random.Generator) -> np.ndarray:
    """Draw, from 0 to 1, what lies outside a circle that is a little off the field's middle."""
    outside = np.ones((COARSE, COARSE), np.float32)
    centre = COARSE * rng.normal(0.5, 0.07, 2)
    radius = COARSE * rng.uniform(0.47, 0.56)
    cv2.circle(outside, centre.astype(int).tolist(), round(radius), 0, cv2.FILLED)
    return cv2.GaussianBlur(outside, (0, 0), math.exp(rng.uniform(0, 2.3)))


def _spot(rng: np.random.Generator, largest: float) -> np.ndarray:
    """Draw a soft oval, from 0 to 1, that spans up to a share of the picture."""
    spot = np.zeros((COARSE, COARSE), np.float32)
    size = COARSE * largest * rng.uniform(0.3, 1, 2)
    box = (rng.uniform(0, COARSE, 2).tolist(), size.tolist(), rng.uniform(0, 180))
    cv2.ellipse(spot, box, 1, cv2.FILLED)
    return cv2.GaussianBlur(spot, (0, 0), rng.uniform(0.7, 3))


def _haze(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Scatter most of the light, as a cataract does, so that vessels fade but shading stays."""
    small = resize(image, (COARSE, COARSE))
    is_lit = small.max(axis=2) > 10
    scattered = masked_blur(small, is_lit, COARSE * math.exp(rng.uniform(-4, -1)))
    whiteness = rng.uniform(0, 0.6)
    veil = (1 - whiteness) * scattered + whiteness * scattered.max(axis=2, keepdims=True)
    share = rng.uniform(0.35, 0.8)
    sharp = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.3, 1.5))
    veil = resize(veil, image.shape[:2])
    return cv2.addWeighted(sharp, 1 - share, veil, share, 0, dtype=cv2.CV_8U)


def _darkness(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Leave a twentieth to a quarter of the light, and so only a few grey levels."""
    gain = 2 ** rng.uniform(-4.2, -2)
    return noisy(image * np.float32(gain), rng.uniform(0, 0.8) ** 2, rng)


def _compression(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Save as JPEG of a low quality."""
    return compressed(image, int(rng.integers(25, 65)))
