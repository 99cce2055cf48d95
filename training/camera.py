"""Making a photograph look as if a poorer camera had taken it, of a less healthy eye."""

import math

import cv2
import numpy as np

from napari_retina.imaging.resample import resize, zoomed

# Each kind of lesion is a log gain of red, green and blue.
HAEMORRHAGE = (-0.15, -0.6, -0.4)
EXUDATE = (0.15, 0.45, 0.2)
LESIONS = (HAEMORRHAGE, EXUDATE)

THICKEST_VEIL = (0.85, 0.5, 0.5)  # The veil of a cloudy lens is mostly red.


def degrade(image: np.ndarray, probability: float, rng: np.random.Generator) -> np.ndarray:
    """Apply each fault, with the given probability, to a (rows, cols, 3) uint8 photograph."""
    for fault in (_lesions, _uneven_light, _colour_cast, _exposure, _poor_sensor):
        if rng.random() < probability:
            image = fault(image, rng)
    return image


def _lesions(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Scatter haemorrhages and exudates, each a cluster of soft spots."""
    rows, cols = zoomed(image.shape, 0.5)
    log_gains = np.zeros((rows, cols, 3), np.float32)
    for _ in range(rng.integers(5, 40)):
        lesion = LESIONS[rng.integers(len(LESIONS))]
        colour = np.multiply(lesion, rng.uniform(0.2, 0.9))
        centre = rng.uniform(0, rows, 2)
        size = rows * 0.002 * math.exp(rng.uniform(0, 2))
        spot_count = rng.integers(1, 9)
        for spot in rng.normal(centre, size, (spot_count, 2)).astype(int):
            radius = round(size * rng.random())
            cv2.circle(log_gains, spot.tolist(), radius, colour.tolist(), cv2.FILLED)
    softened = cv2.GaussianBlur(log_gains, (0, 0), rng.uniform(0.6, 1.5))
    return multiplied(image, np.exp(softened))


def _uneven_light(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Add shadows, and the veil of a cloudy lens."""
    log_shade = rng.normal(0, 0.25, (4, 4, 1)) + rng.normal(0, 0.06, (4, 4, 3))
    shade = resize(np.exp(log_shade, dtype=np.float32), (64, 64), cv2.INTER_CUBIC)
    shaded = multiplied(image, shade)

    veil = rng.uniform(0, 1) * rng.uniform(0, THICKEST_VEIL)
    mean_colour = np.array(cv2.mean(image)[:3])
    glow = veil * mean_colour * rng.uniform(1, 1.8)
    # Each channel is dimmed by its veil, and the last column adds the glow.
    return cv2.transform(shaded, np.column_stack([np.diag(1 - veil), glow]))


def _colour_cast(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Mix the channels a little, and give each a gain of its own."""
    mixing = np.eye(3) + rng.uniform(-0.06, 0.1, (3, 3))
    gains = np.exp(rng.normal(0, 0.2, (3, 1)))
    return cv2.transform(image, gains * mixing)


def _exposure(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Change the gamma and the exposure, which may clip the highlights."""
    gamma = math.exp(rng.normal(0, 0.2))
    gain = 2 ** rng.uniform(-1.2, 1.2)
    curve = (np.arange(256) / 255) ** gamma * gain
    return cv2.LUT(image, np.round(255 * np.minimum(curve, 1)).astype(np.uint8))


def _poor_sensor(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Shrink the image, add noise, compress it as JPEG, and enlarge it again."""
    small = resize(image, zoomed(image.shape, rng.uniform(0.27, 0.9)))
    small = compressed(noisy(small, rng.uniform(0, 3), rng), int(rng.integers(30, 100)))
    return resize(small, image.shape[:2], cv2.INTER_CUBIC)


def noisy(image: np.ndarray, deviation: float, rng: np.random.Generator) -> np.ndarray:
    """Add a sensor's noise, and round to grey levels."""
    noise = rng.standard_normal(image.shape, np.float32) * np.float32(deviation)
    return cv2.add(image, noise, dtype=cv2.CV_8U)


def compressed(image: np.ndarray, quality: int) -> np.ndarray:
    """Save an image as JPEG, and read it again."""
    settings = [cv2.IMWRITE_JPEG_QUALITY, quality]
    _, jpeg = cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), settings)
    decoded = cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB)
    assert decoded is not None
    return decoded


def multiplied(image: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """Multiply an image by gains, which are first resized to it."""
    return cv2.multiply(image, resize(gains, image.shape[:2]), dtype=cv2.CV_8U)
