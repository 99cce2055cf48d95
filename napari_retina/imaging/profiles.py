"""Intensity profiles across a vessel, and the vessel's edges as read from them.

Nothing here knows of labels: a rough middle, a direction and a rough width are enough. A profile
is fitted with an absorbing cylinder that has a light reflex along its middle, seen through the
camera's blur, on a sloping background.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

SAMPLES = np.linspace(-1, 1, 41, dtype=np.float32)  # These are shares of a profile's reach.
MOST_AT_ONCE = 30000  # cv2.remap takes fewer than 2¹⁵ rows.
STEPS = 7

# These are in radii of the vessel.
REFLEX_SPREAD = 0.25
TABLE_REACH = 8.0
TABLE_STEP = 0.02
MOST_BLUR = 2.5

WINDOW_RADII = 1.6
WINDOW_BLURS = 2.5
NEIGHBOUR_DIP = 0.15
REFLEX_PRIOR = 0.3
SLOPE_PRIOR = 0.1
BLUR_PRIOR = 0.05
NOISE_FACTOR = 2.0
LEAST_CONTRAST = 2.0
LEAST_BLUR = 0.4

MIDDLE, RADIUS, BLUR, DEPTH, REFLEX, LEVEL, SLOPE = range(7)


@dataclass(frozen=True, eq=False)
class Readings:
    """What was read from each of some profiles, in pixels. A width is NaN if it is unreadable."""

    widths: np.ndarray
    middles: np.ndarray
    blurs: np.ndarray
    errors: np.ndarray


def sample_profiles(
    image: np.ndarray, points: np.ndarray, normals: np.ndarray, reaches: np.ndarray
) -> np.ndarray:
    """Sample a grey image at `SAMPLES` times the reach along each normal, a row for each point.

    Points and unit normals are (n, 2) arrays of row and column.
    """
    spans = (normals * reaches[:, None]).astype(np.float32)
    points = points.astype(np.float32)
    rows = points[:, :1] + spans[:, :1] * SAMPLES
    cols = points[:, 1:] + spans[:, 1:] * SAMPLES
    profiles = np.empty(rows.shape, np.float32)
    for start in range(0, len(points), MOST_AT_ONCE):
        part = slice(start, start + MOST_AT_ONCE)
        profiles[part] = cv2.remap(
            image, cols[part], rows[part], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
    return profiles


def read_widths(
    profiles: np.ndarray, reaches: np.ndarray, rough_widths: np.ndarray, blur: float | None = None
) -> Readings:
    """Read the width of the dark vessel near the middle of each profile."""
    offsets = (reaches[:, None] * SAMPLES).astype(np.float32)
    fit = np.zeros((len(profiles), 7), np.float32)
    fit[:, RADIUS] = rough_widths / 2
    fit[:, BLUR] = blur or np.maximum(LEAST_BLUR, rough_widths / 6)
    fit[:, DEPTH] = 1e-3
    fit[:, LEVEL] = profiles.mean(axis=1)
    for step in range(STEPS + 1):
        model, slopes = _model(fit, offsets)
        weights = _weights(fit, offsets, profiles, step)
        residuals = profiles - model
        weighted = slopes * weights[:, None]
        normal = (weighted @ slopes.transpose(0, 2, 1)).astype(float)
        gradient = (weighted @ residuals[:, :, None])[:, :, 0].astype(float)
        misfit = (weights * residuals**2).sum(axis=1) / (weights.sum(axis=1) + 1e-6) + 1e-3
        noise = NOISE_FACTOR**2 * misfit
        spreads = np.full(fit.shape, np.inf)
        expected = fit.copy()
        if step:
            spreads[:, REFLEX] = REFLEX_PRIOR * fit[:, DEPTH]
            spreads[:, SLOPE] = SLOPE_PRIOR * fit[:, DEPTH] / fit[:, RADIUS]
            expected[:, [REFLEX, SLOPE]] = 0
            if blur:
                spreads[:, BLUR] = BLUR_PRIOR * blur
                expected[:, BLUR] = blur
        stiffness = noise[:, None] / spreads**2
        gradient += stiffness * (expected - fit)
        diagonal = np.arange(7)
        normal[:, diagonal, diagonal] += stiffness + 1e-6
        damping = np.zeros(fit.shape)
        damping[:, :3] = noise[:, None] / (0.5 * fit[:, RADIUS, None]) ** 2
        if not step:
            damping[:, [MIDDLE, RADIUS, BLUR, REFLEX]] = 1e9
        damping[:, REFLEX] += 1e9 * ((fit[:, REFLEX] <= 0) & (gradient[:, REFLEX] < 0))
        normal[:, diagonal, diagonal] += damping
        change = np.linalg.solve(normal, gradient[:, :, None])[:, :, 0]
        limit = 0.3 * fit[:, RADIUS, None]
        change[:, :3] = change[:, :3].clip(-limit, limit)
        fit += change
        fit[:, BLUR] = fit[:, BLUR].clip(LEAST_BLUR, None)
        fit[:, RADIUS] = fit[:, RADIUS].clip(fit[:, BLUR] / MOST_BLUR, reaches)
        fit[:, DEPTH] = fit[:, DEPTH].clip(1e-3, None)
        fit[:, REFLEX] = fit[:, REFLEX].clip(0, 1.2 * fit[:, DEPTH])
    errors = 2 * np.sqrt(noise * abs(np.linalg.inv(normal)[:, RADIUS, RADIUS]))
    contrast = -(fit[:, DEPTH, None] * slopes[:, DEPTH]).min(axis=1)
    is_readable = contrast > LEAST_CONTRAST * np.sqrt(misfit) + 0.3
    is_readable &= abs(fit[:, MIDDLE]) + fit[:, RADIUS] < 0.9 * reaches
    is_readable &= abs(fit[:, MIDDLE]) < rough_widths / 2 + 1
    widths = np.where(is_readable, 2 * fit[:, RADIUS], np.nan).astype(float)
    return Readings(widths, fit[:, MIDDLE], fit[:, BLUR], errors)


def _weights(fit: np.ndarray, offsets: np.ndarray, profiles: np.ndarray, step: int) -> np.ndarray:
    """Weigh the samples: those of the vessel and its margins count, and a neighbour's do not."""
    radius = fit[:, RADIUS, None]
    across = offsets - fit[:, MIDDLE, None]
    window = WINDOW_RADII * radius + WINDOW_BLURS * fit[:, BLUR, None]
    weights = (0.5 + (window - abs(across)) / (0.5 * radius)).clip(0, 1)
    if not step:
        return weights
    right = np.maximum.accumulate(np.where(across > 0.7 * radius, profiles, -1e6), axis=1)
    left = np.where(across < -0.7 * radius, profiles, -1e6)
    left = np.maximum.accumulate(left[:, ::-1], axis=1)[:, ::-1]
    dips = (np.maximum(left, right) - profiles).clip(0, None)
    return weights / (1 + (dips / (NEIGHBOUR_DIP * fit[:, DEPTH, None])) ** 4)


def _model(fit: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the modelled profiles, and their derivatives by each parameter."""
    middle, radius, blur, depth, reflex, level, slope = fit.T[:, :, None]
    across = (offsets - middle) / radius
    softness = np.broadcast_to(blur / radius, across.shape)
    cols = (across + TABLE_REACH) / TABLE_STEP
    rows = softness / TABLE_STEP
    body, shine = (
        cv2.remap(table, cols, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        for table in _tables()
    )
    by_across = (reflex * shine[..., 1] - depth * body[..., 1]) / radius
    by_softness = (reflex * shine[..., 2] - depth * body[..., 2]) / radius
    slopes = np.empty((len(fit), 7, len(SAMPLES)), np.float32)
    slopes[:, MIDDLE] = -by_across
    slopes[:, RADIUS] = -by_across * across - by_softness * softness
    slopes[:, BLUR] = by_softness
    slopes[:, DEPTH] = -body[..., 0]
    slopes[:, REFLEX] = shine[..., 0]
    slopes[:, LEVEL] = 1
    slopes[:, SLOPE] = offsets
    return level + slope * offsets - depth * body[..., 0] + reflex * shine[..., 0], slopes


@cache
def _tables() -> list[np.ndarray]:
    """Tabulate the cylinder and the reflex, with their derivatives, by blur and by offset."""
    across = np.arange(-TABLE_REACH, TABLE_REACH + TABLE_STEP / 2, TABLE_STEP)
    cylinder = np.sqrt((1 - across**2).clip(0, None))
    reflex = np.exp(-0.5 * (across / REFLEX_SPREAD) ** 2)
    tables = []
    for shape in (cylinder, reflex):
        sigmas = range(round(MOST_BLUR / TABLE_STEP) + 1)
        blurred = np.array([gaussian_filter1d(shape, max(sigma, 0.1)) for sigma in sigmas])
        by_softness, by_across = np.gradient(blurred, TABLE_STEP)
        tables.append(np.dstack([blurred, by_across, by_softness]).astype(np.float32))
    return tables
