"""Intensity profiles across a vessel, and the vessel's width as read from them.

Nothing here knows of labels: a rough middle, a direction and a rough width are enough. A profile
is fitted with a dark cylinder that has a light reflex along its middle, seen through the camera's
blur, on a sloping background. The width is that cylinder's diameter.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

SAMPLES = np.linspace(-1, 1, 41, dtype=np.float32)  # These are shares of a profile's reach.
MOST_AT_ONCE = 30000  # cv2.remap takes fewer than 2¹⁵ rows, so profiles are sampled in parts.

# The parameters of a fit are its columns. The first three are in pixels.
MIDDLE, RADIUS, BLUR, DEPTH, REFLEX, LEVEL, SLOPE = range(7)
GEOMETRY = slice(3)

# These are in radii of the vessel.
REFLEX_SPREAD = 0.3  # The reflex is a Gaussian with this standard deviation.
WINDOW = 1.6  # Samples count up to this far from the middle, as the retina beyond is uneven.
LONGEST_STEP = 0.3
MOST_BLUR = 2.5
TABLE_REACH = 8.0
TABLE_STEP = 0.02

# These are shares of the vessel's depth.
REFLEX_SCATTER = 0.1  # A reflex differs from the usual one by about this.
UNKNOWN_REFLEX_SCATTER = 3.0
SLOPE_SCATTER = 0.2  # This is for each radius across the vessel.
NEIGHBOUR_DIP = 0.4  # Where the background falls again by this much, something else begins.

NEIGHBOUR_MARGIN = 1  # This is in samples.
LEAST_BLUR = 0.4  # Pixels and their interpolation blur even a perfect picture by this many.
CORRELATION = 4.0  # About this many neighbouring samples share their error.
LEAST_CONTRAST = 2.0  # A vessel must be this many times as deep as the fit's residuals.
ROUNDS = 2
STEPS = 2
FREE_STEPS = 3  # A fit needs more steps in each round if its reflex is not known.


@dataclass(frozen=True, eq=False)
class Readings:
    """What was read from some profiles, with one value for each, in pixels.

    Attributes
    ----------
    widths : ndarray
        They are NaN where no vessel stands out, or its edges are not both in the profile.
    errors : ndarray
        The standard errors of the widths, judged from how well the model fits.
    middles : ndarray
        How far along the normal the vessel's middle lies.
    blurs : ndarray
        The standard deviation of the blur.
    reflexes : ndarray
        The height of the light reflex, as a share of the vessel's depth.
    shadows : ndarray
        The share of the light that the vessel takes, summed across it. Blur does not change it.
    """

    widths: np.ndarray
    errors: np.ndarray
    middles: np.ndarray
    blurs: np.ndarray
    reflexes: np.ndarray
    shadows: np.ndarray


def sample_profiles(
    image: np.ndarray, points: np.ndarray, normals: np.ndarray, reaches: np.ndarray
) -> np.ndarray:
    """Sample a grey image at `SAMPLES` times the reach along each normal, a row for each point.

    Points and unit normals are (n, 2) arrays of row and column. Beyond the image it is black.
    """
    spans = (normals * reaches[:, None]).astype(np.float32)
    points = points.astype(np.float32)
    rows = points[:, :1] + spans[:, :1] * SAMPLES
    cols = points[:, 1:] + spans[:, 1:] * SAMPLES
    profiles = np.empty(rows.shape, np.float32)
    for start in range(0, len(points), MOST_AT_ONCE):
        part = slice(start, start + MOST_AT_ONCE)
        profiles[part] = cv2.remap(image, cols[part], rows[part], cv2.INTER_LINEAR)
    return profiles


def read_widths(
    profiles: np.ndarray,
    reaches: np.ndarray,
    rough_widths: np.ndarray,
    blur: float | None = None,
    reflex: float | np.ndarray | None = None,
) -> Readings:
    """Read the width of the dark vessel near the middle of each profile.

    A profile should reach a few pixels more than the rough width to each side. A thin vessel
    cannot be told from its blur, so give the photograph's `blur` in pixels if it is known.
    Otherwise each profile is fitted with a blur of its own. Likewise a blurred reflex looks like
    a wider vessel, so give the usual `reflex` of such vessels, as a share of their depth.
    """
    profiles = profiles.astype(np.float32)
    offsets = (reaches[:, None] * SAMPLES).astype(np.float32)
    fit = np.zeros((len(profiles), 7), np.float32)
    fit[:, RADIUS] = rough_widths / 2
    fit[:, BLUR] = blur or rough_widths / 6
    _keep_in_bounds(fit, reaches)

    # The first step only finds the brightness, without which the edges have no gradient.
    weights = _window(fit, offsets)
    _improve(fit, offsets, profiles, weights, held=[MIDDLE, RADIUS, BLUR, REFLEX], is_first=True)
    if reflex is not None:
        fit[:, REFLEX] = reflex * fit[:, DEPTH]
    held = [BLUR] if blur else []
    for _ in range(ROUNDS):
        # The window follows the fit, so that the rough width leaves little trace in the result.
        _keep_in_bounds(fit, reaches)
        weights = _window(fit, offsets) * _clear_of_neighbours(fit, offsets, profiles)
        for _ in range(FREE_STEPS if reflex is None else STEPS):
            information, misfit, contrast = _improve(fit, offsets, profiles, weights, held, reflex)
            _keep_in_bounds(fit, reaches)

    middle, radius, blurs, depth, shine, level, _ = fit.T.astype(float)
    is_readable = contrast > LEAST_CONTRAST * misfit
    is_readable &= abs(middle) + radius < 0.9 * reaches
    is_readable &= abs(middle) < rough_widths / 2 + 1
    area = np.pi / 2 * depth - np.sqrt(2 * np.pi) * REFLEX_SPREAD * shine
    return Readings(
        widths=np.where(is_readable, 2 * radius, np.nan),
        errors=2 * np.sqrt(abs(np.linalg.inv(information)[:, RADIUS, RADIUS])),
        middles=middle,
        blurs=blurs,
        reflexes=shine / depth,
        shadows=radius * area / np.maximum(level, 1),
    )


def _improve(
    fit: np.ndarray,
    offsets: np.ndarray,
    profiles: np.ndarray,
    weights: np.ndarray,
    held: list[int],
    usual_reflex: float | np.ndarray | None = None,
    is_first: bool = False,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Take one damped Gauss-Newton step in place, in all parameters but those that are held.

    Returns each fit's information matrix, its root mean square residual, and the vessel's
    contrast, the last two in grey levels.
    """
    model, derivatives = _model(fit, offsets)
    residuals = profiles - model
    # The constant keeps a flat profile from fitting perfectly, as grey levels are whole numbers.
    variance = (weights * residuals**2).sum(axis=1) / (weights.sum(axis=1) + 1e-6) + 0.01
    weighted = derivatives * (weights / (CORRELATION * variance[:, None]))[:, None]
    information = (weighted @ derivatives.transpose(0, 2, 1)).astype(float)
    gradient = (weighted @ residuals[:, :, None])[:, :, 0].astype(float)

    # A reflex or a slope is believed only as far as it stands out from the residuals.
    priors = np.zeros(fit.shape)
    expected = np.zeros(fit.shape)
    if not is_first:
        scatter = UNKNOWN_REFLEX_SCATTER if usual_reflex is None else REFLEX_SCATTER
        expected[:, REFLEX] = (0 if usual_reflex is None else usual_reflex) * fit[:, DEPTH]
        priors[:, REFLEX] = (scatter * fit[:, DEPTH]) ** -2
        priors[:, SLOPE] = (SLOPE_SCATTER * fit[:, DEPTH] / fit[:, RADIUS]) ** -2
    gradient += priors * (expected - fit)

    damping = np.full(fit.shape, 1e-12)
    damping[:, GEOMETRY] = (2 * LONGEST_STEP * fit[:, RADIUS, None]) ** -2
    damping[:, held] = 1e12
    damping[(fit[:, REFLEX] <= 0) & (gradient[:, REFLEX] < 0), REFLEX] = 1e12
    diagonal = np.arange(fit.shape[1])
    information[:, diagonal, diagonal] += priors + damping

    change = np.linalg.solve(information, gradient[:, :, None])[:, :, 0]
    longest = LONGEST_STEP * fit[:, RADIUS, None]
    change[:, GEOMETRY] = change[:, GEOMETRY].clip(-longest, longest)
    contrast = fit[:, DEPTH] * -derivatives[:, DEPTH].min(axis=1)
    fit += change
    return information, np.sqrt(variance), contrast


def _keep_in_bounds(fit: np.ndarray, reaches: np.ndarray) -> None:
    """Bring a fit back, in place, to a dark vessel that the tables cover."""
    fit[:, BLUR] = np.maximum(fit[:, BLUR], LEAST_BLUR)
    fit[:, RADIUS] = fit[:, RADIUS].clip(fit[:, BLUR] / MOST_BLUR, reaches)
    fit[:, DEPTH] = np.maximum(fit[:, DEPTH], 1e-3)
    fit[:, REFLEX] = fit[:, REFLEX].clip(0, 1.2 * fit[:, DEPTH])


def _window(fit: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Weigh the samples from 1 on the vessel and its margins to 0 further out."""
    blurred_radius = np.hypot(fit[:, RADIUS, None], 1.5 * fit[:, BLUR, None])
    beyond = abs(offsets - fit[:, MIDDLE, None]) - WINDOW * blurred_radius - 2
    return (0.5 - beyond / (0.6 * blurred_radius)).clip(0, 1)


def _clear_of_neighbours(fit: np.ndarray, offsets: np.ndarray, profiles: np.ndarray) -> np.ndarray:
    """Weigh down the samples where a profile falls again, into another vessel or off the field."""
    across = (offsets - fit[:, MIDDLE, None]) / fit[:, RADIUS, None]
    right = np.where(across > 0.7, profiles, 0)
    left = np.where(across < -0.7, profiles, 0)
    right_crest = np.maximum.accumulate(right, axis=1)
    left_crest = np.maximum.accumulate(left[:, ::-1], axis=1)[:, ::-1]
    dips = np.maximum(np.maximum(left_crest, right_crest) - profiles, 0)
    # The neighbour's blur darkens the last samples before it too.
    dips = cv2.dilate(dips, np.ones((1, 2 * NEIGHBOUR_MARGIN + 1), np.uint8))
    return 1 / (1 + np.square(np.square(dips / (NEIGHBOUR_DIP * fit[:, DEPTH, None]))))


def _model(fit: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the modelled profiles, and their derivatives as (profile, parameter, sample)."""
    middle, radius, blur, depth, reflex, level, slope = fit.T[:, :, None]
    across = (offsets - middle) / radius
    softness = np.broadcast_to(blur / radius, across.shape)
    cols = (across + TABLE_REACH) / TABLE_STEP
    rows = softness / TABLE_STEP
    cylinder, shine = (
        cv2.remap(table, cols, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        for table in _tables()
    )
    by_across = (reflex * shine[..., 1] - depth * cylinder[..., 1]) / radius
    by_softness = (reflex * shine[..., 2] - depth * cylinder[..., 2]) / radius

    derivatives = np.empty((*fit.shape, len(SAMPLES)), np.float32)
    derivatives[:, MIDDLE] = -by_across
    derivatives[:, RADIUS] = -by_across * across - by_softness * softness
    derivatives[:, BLUR] = by_softness
    derivatives[:, DEPTH] = -cylinder[..., 0]
    derivatives[:, REFLEX] = shine[..., 0]
    derivatives[:, LEVEL] = 1
    derivatives[:, SLOPE] = offsets
    model = level + slope * offsets - depth * cylinder[..., 0] + reflex * shine[..., 0]
    return model, derivatives


@cache
def _tables() -> list[np.ndarray]:
    """Tabulate the cylinder and the reflex, for a radius of 1, by blur and by offset.

    The three channels are the value, its derivative by the offset, and that by the blur.
    """
    across = np.arange(-TABLE_REACH, TABLE_REACH + TABLE_STEP / 2, TABLE_STEP)
    blurs = np.arange(0, MOST_BLUR + TABLE_STEP, TABLE_STEP)
    cylinder = np.sqrt(np.maximum(1 - across**2, 0))
    reflex = np.exp(-0.5 * (across / REFLEX_SPREAD) ** 2)
    frequencies = 2 * np.pi * np.fft.rfftfreq(len(across), TABLE_STEP)
    gaussians = np.exp(-0.5 * np.outer(blurs, frequencies) ** 2)
    tables = []
    for shape in (cylinder, reflex):
        blurred = np.fft.irfft(np.fft.rfft(shape) * gaussians, len(across))
        by_blur, by_across = np.gradient(blurred, TABLE_STEP)
        tables.append(np.dstack([blurred, by_across, by_blur]).astype(np.float32))
    return tables
