"""Degraded copies of a photograph, each kind from barely visible to ruinous."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np

from napari_retina.imaging.background import masked_blur
from napari_retina.imaging.field import FieldOfView
from napari_retina.imaging.resample import resize, zoomed

SENSOR_NOISE = 1.0  # grey levels that a camera adds however little light it gets
SHADOW_DEPTH = 0.95  # share of the light that an eyelid takes away
SHADOW_EDGE = 0.04  # width of the shadow's soft edge, as a share of the field's height


def blur(photograph: np.ndarray, field: FieldOfView, sigma: float) -> np.ndarray:
    """Defocus by a Gaussian whose sigma is a share of the field's diameter."""
    blurred = cv2.GaussianBlur(photograph, (0, 0), sigma * field.diameter)
    return noise(blurred, field, SENSOR_NOISE)


def haze(photograph: np.ndarray, field: FieldOfView, share: float) -> np.ndarray:
    """Scatter a share of the light into an even, pale veil, as a cataract does."""
    colour = np.array(cv2.mean(photograph, field.mask().view(np.uint8))[:3], np.float32)
    veil = 0.7 * colour + 0.3 * colour.max()
    return noise((1 - share) * photograph.astype(np.float32) + share * veil, field, SENSOR_NOISE)


def exposure(photograph: np.ndarray, field: FieldOfView, gain: float) -> np.ndarray:
    """Multiply the brightness."""
    return noise(photograph * np.float32(gain), field, SENSOR_NOISE)


def lid_shadow(photograph: np.ndarray, field: FieldOfView, share: float) -> np.ndarray:
    """Darken a share of the field's height, from the top."""
    rows = field.outline[:, 0]
    depth = (np.arange(len(photograph)) - rows.min()) / np.ptp(rows)
    shade = (1 - np.tanh((depth - share) / SHADOW_EDGE)) / 2
    light = (1 - SHADOW_DEPTH * shade).astype(np.float32)
    return noise(photograph * light[:, None, None], field, SENSOR_NOISE)


def noise(photograph: np.ndarray, field: FieldOfView, sigma: float) -> np.ndarray:
    """Add Gaussian noise of `sigma` grey levels inside the field, and round to 8 bits."""
    grain = np.random.default_rng(0).standard_normal(photograph.shape, np.float32)
    noisy = np.clip(photograph + sigma * grain + 0.5, 0, 255).astype(np.uint8)
    return noisy * field.mask()[..., None]


def jpeg(photograph: np.ndarray, field: FieldOfView, quality: float) -> np.ndarray:
    """Compress as a JPEG."""
    _, encoded = cv2.imencode(
        ".jpg", photograph[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, int(quality)]
    )
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB))


def shrink(photograph: np.ndarray, field: FieldOfView, diameter: float) -> np.ndarray:
    """Reduce until the field is `diameter` pixels wide."""
    return resize(photograph, zoomed(photograph.shape, diameter / field.diameter))


def graham_filter(photograph: np.ndarray, field: FieldOfView, sigma: float) -> np.ndarray:
    """Subtract the local mean colour. Its sigma is a share of the field's diameter."""
    mask = field.mask()
    detail = photograph - masked_blur(photograph, mask, sigma * field.diameter)
    return np.clip(128 + 4 * detail, 0, 255).astype(np.uint8) * mask[..., None]


Damage = Callable[[np.ndarray, FieldOfView, float], np.ndarray]

DAMAGES: dict[str, tuple[Damage, tuple[float, ...]]] = {
    "blur": (blur, (0.001, 0.002, 0.003, 0.004, 0.006)),
    "haze": (haze, (0.3, 0.5, 0.7, 0.85)),
    "darkness": (exposure, (0.5, 0.25, 0.15, 0.08)),
    "overexposure": (exposure, (1.5, 2.5)),
    "lid shadow": (lid_shadow, (0.2, 0.35, 0.5)),
    "noise": (noise, (4, 12)),
    "JPEG": (jpeg, (50, 15)),
    "few pixels": (shrink, (450, 250)),
    "Graham's filter": (graham_filter, (0.017,)),
}


def degraded_copies(
    photograph: np.ndarray, field: FieldOfView
) -> Iterator[tuple[str, float, np.ndarray]]:
    """Yield the kind of damage, its amount and the copy."""
    for kind, (damage, amounts) in DAMAGES.items():
        for amount in amounts:
            yield kind, amount, damage(photograph, field, amount)
