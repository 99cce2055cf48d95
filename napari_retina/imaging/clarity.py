"""How clearly a photograph shows the vessels around the disc, where AVR is measured."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from napari_retina.imaging.field import FieldOfView, fill_polygon
from napari_retina.imaging.kind import kind_of
from napari_retina.imaging.resample import resize, zoomed

Circle = tuple[float, float, float]  # These are a row, a column and a radius.

# A disc's radius is usually this share of the field's diameter. A disc that is found outside the
# range is more likely to be wrong than to be that size, so the range limits the scale.
USUAL_DISC = 0.07
DISC_RANGE = (0.06, 0.11)

# These lengths are in disc radii. The ring holds zone B, with a margin.
RING = (1.3, 4.0)
REACH_WITHOUT_DISC = 6.0
LEAST_VESSEL_SPAN = 1.5

# These lengths are in pixels of a copy in which the disc's radius is at most DISC_RADIUS.
DISC_RADIUS = 36
VESSEL_SIGMA = 1.6
MIDDLE_SIGMA = 1.1
FINE_SIGMA = 0.7
DIRECTION_SIGMA = 2.0
RIM_MARGIN = 8
LIGHT_WINDOW = 15
EDGE_BRUSH = np.ones((7, 7), np.uint8)  # This reaches from a vessel's middle past its edges.

BLACK_OFFSET = 4  # This many grey levels keep the noise of black pixels out of the logarithm.
WASHED_OUT_LEVEL = 245
LEAST_AREA = 500  # Percentiles of fewer pixels than this say nothing.
LEAST_HALF = 0.15  # A half of the ring is judged only if it has this share of the ring's pixels.
TINY = 1e-4


class Clarity(NamedTuple):
    """What the green channel shows in a ring around the disc."""

    resolution: float  # This is the disc's radius, in the photograph's pixels.
    brightness: float  # This is the median grey level.
    evenness: float  # This is the dimmest tenth's level as a share of the brightest tenth's.
    washed_out: float  # This share of the ring is white.
    contrast: float  # This is the strength of the main vessels, in the poorer half of the ring.
    signal_to_noise: float  # This is that strength as a multiple of the grain.
    sharpness: float  # This is the main vessels' finest detail as a share of their coarser detail.
    continuity: float  # This share of the strongest lines belongs to long ones.


class _Window(NamedTuple):
    """The surroundings of the disc, reduced until its radius is at most DISC_RADIUS."""

    green: np.ndarray
    ring: np.ndarray
    inside: np.ndarray
    middle_row: float
    native_radius: float


class _Curvature(NamedTuple):
    """The Hessian, as its trace and the two parts that say which way it curves most."""

    total: np.ndarray
    straight: np.ndarray
    diagonal: np.ndarray


def measure_clarity(
    photograph: np.ndarray, field: FieldOfView, disc: Circle | None
) -> Clarity | None:
    """Measure around the disc, or else in the field's middle. None means that too little is lit."""
    window = _cut_window(photograph, field, disc)
    if disc is not None and window.ring.sum() < LEAST_AREA:
        window = _cut_window(photograph, field, None)
    green, ring = window.green, window.ring
    if ring.sum() < LEAST_AREA:
        return None
    if kind_of(photograph, field) == "angiogram":
        # An angiogram's background is dark by nature, so it is inverted into the middle greys.
        green = 200 - 0.7 * green

    light = cv2.blur(green, (LIGHT_WINDOW, LIGHT_WINDOW))
    dim, median, bright = np.percentile(light[ring], (10, 50, 90))

    # In the logarithm, a vessel is equally strong under any exposure.
    density = np.log(green + BLACK_OFFSET)
    coarse = _curvature(density, VESSEL_SIGMA)
    fine = _curvature(density, FINE_SIGMA)
    # A vessel keeps its direction along its course, while noise and spots cancel in this blur.
    straight = cv2.GaussianBlur(coarse.straight, (0, 0), DIRECTION_SIGMA)
    diagonal = cv2.GaussianBlur(coarse.diagonal, (0, 0), DIRECTION_SIGMA)
    directed = cv2.magnitude(straight, diagonal)
    strength = np.clip(coarse.total, 0, 2 * directed)

    # Each arcade gives half of the trunks, so the poorer half of the ring decides.
    contrasts = []
    ratios = []
    for half in _halves(window):
        contrast = np.percentile(strength[half], 95)
        grain = np.median(np.abs(fine.total[half]))
        contrasts.append(contrast)
        ratios.append(contrast / (grain + TINY))

    def dark_line_energy(curvature: _Curvature) -> np.ndarray:
        # This is the squared curvature across a dark line less that along it. Noise curves every
        # way alike and drops out, so it cannot make a blurred vessel look sharp.
        across = curvature.straight * straight + curvature.diagonal * diagonal
        return curvature.total * across / (directed + TINY)

    line_level, trunk_level = np.percentile(strength[ring], (88, 93))
    near_trunks = ring & (cv2.dilate(strength, EDGE_BRUSH) > trunk_level)
    # Exudates, scars and reflexes have negative energy, which would pass for blur.
    near_trunks &= cv2.GaussianBlur(dark_line_energy(coarse), (0, 0), DIRECTION_SIGMA) > 0
    middle = _curvature(density, MIDDLE_SIGMA)
    fine_energy = max(0.0, dark_line_energy(fine)[near_trunks].sum())
    middle_energy = max(TINY, dark_line_energy(middle)[near_trunks].sum())

    return Clarity(
        resolution=window.native_radius,
        brightness=float(median),
        evenness=float(dim / max(bright, 1)),
        washed_out=float(np.mean(green[ring] > WASHED_OUT_LEVEL)),
        contrast=float(min(contrasts)),
        signal_to_noise=float(min(ratios)),
        sharpness=math.sqrt(fine_energy / middle_energy),
        continuity=_share_in_long_lines(strength > line_level, window),
    )


def _cut_window(photograph: np.ndarray, field: FieldOfView, disc: Circle | None) -> _Window:
    """Cut out the ring around the disc, or a circle in the field's middle if there is no disc."""
    first = field.outline.min(axis=0)
    last = field.outline.max(axis=0)
    if disc is None:
        centre = (first + last) / 2
        radius = USUAL_DISC * field.diameter
        inner, outer = 0.0, REACH_WITHOUT_DISC
    else:
        centre = np.clip(disc[:2], first, last)
        radius = float(np.clip(disc[2] / field.diameter, *DISC_RANGE) * field.diameter)
        inner, outer = RING

    reach = (outer + 0.5) * radius
    start = np.maximum(centre - reach, first + 0.5).clip(0).astype(int)
    stop = np.minimum(centre + reach, last + 1).clip(start + 1, field.shape).astype(int)
    green = photograph[start[0] : stop[0], start[1] : stop[1], 1]
    # Enlarging would make a sharp wide field look blurred. Too few pixels are a fault of their own.
    zoom = min(1.0, DISC_RADIUS / radius)
    shape = zoomed(green.shape, zoom)
    pixel_size = np.divide(green.shape, shape)
    green = resize(green, shape)

    # The field's rim would pass for a vessel.
    mask = fill_polygon((field.outline - start) / pixel_size, shape)
    brush = np.ones((2 * RIM_MARGIN + 1, 2 * RIM_MARGIN + 1), np.uint8)
    inside = cv2.erode(mask.view(np.uint8), brush, borderValue=0) > 0

    row, col = (centre - start) / pixel_size
    rows, cols = np.ogrid[: shape[0], : shape[1]]
    distance = np.sqrt((rows - row) ** 2 + (cols - col) ** 2) / (zoom * radius)
    ring = inside & (distance >= inner) & (distance < outer)
    return _Window(green.astype(np.float32), ring, inside, row, radius)


def _halves(window: _Window) -> list[np.ndarray]:
    """Mask the ring's upper and lower halves, without one that is mostly out of view."""
    is_above = np.arange(len(window.ring))[:, None] < window.middle_row
    halves = (window.ring & is_above, window.ring & ~is_above)
    return [half for half in halves if half.sum() > LEAST_HALF * window.ring.sum()]


def _curvature(image: np.ndarray, sigma: float) -> _Curvature:
    """Take the Hessian at one scale. Its trace is positive on a dark line."""
    smooth = cv2.GaussianBlur(image, (0, 0), sigma)
    # Sobel's kernels have a gain of 4, and sigma squared makes the scales comparable.
    scale = sigma**2 / 4
    xx = cv2.Sobel(smooth, cv2.CV_32F, 2, 0, scale=scale)
    yy = cv2.Sobel(smooth, cv2.CV_32F, 0, 2, scale=scale)
    xy = cv2.Sobel(smooth, cv2.CV_32F, 1, 1, scale=scale)
    return _Curvature(xx + yy, xx - yy, 2 * xy)


def _share_in_long_lines(lines: np.ndarray, window: _Window) -> float:
    """Return the share of the ring's line pixels that lie in pieces as long as a vessel."""
    lines = lines & window.inside
    _, pieces, statistics, _ = cv2.connectedComponentsWithStats(lines.view(np.uint8))
    spans = np.hypot(statistics[:, cv2.CC_STAT_WIDTH], statistics[:, cv2.CC_STAT_HEIGHT])
    least_span = LEAST_VESSEL_SPAN * min(window.native_radius, DISC_RADIUS)
    is_long = spans[pieces[lines & window.ring]] > least_span
    return float(is_long.mean()) if is_long.size else 0.0
