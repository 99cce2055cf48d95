"""Sub-pixel widths, from profiles across a vessel mask."""

import cv2
import numpy as np

# A profile is sampled at these shares of its reach.
SAMPLES = np.linspace(-1, 1, 49, dtype=np.float32)
MOST_AT_ONCE = 8192  # cv2.remap takes fewer than 2¹⁵ rows, so profiles are read in chunks.


def cross_sections(
    mask: np.ndarray, points: np.ndarray, normals: np.ndarray, reaches: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Measure the width at each point, and how far along its normal the vessel's middle lies.

    `mask` is 0 or 255. Both are NaN where the vessel does not end within reach on both sides.
    """
    widths = []
    offsets = []
    for start in range(0, len(points), MOST_AT_ONCE):
        chunk = slice(start, start + MOST_AT_ONCE)
        profiles = _read_profiles(mask, points[chunk], normals[chunk] * reaches[chunk])
        width, offset = _width_and_offset(profiles)
        widths.append(width * reaches[chunk])
        offsets.append(offset * reaches[chunk])
    return np.concatenate(widths), np.concatenate(offsets)


def _read_profiles(mask: np.ndarray, points: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Sample the mask from each point less its span to the point plus its span, a row each."""
    places = points.astype(np.complex64)[:, None] + spans.astype(np.complex64)[:, None] * SAMPLES
    rows = np.ascontiguousarray(places.real)
    cols = np.ascontiguousarray(places.imag)
    # Beyond the photograph counts as vessel, so that a profile cut by its edge is not used.
    return cv2.remap(mask, cols, rows, cv2.INTER_LINEAR, borderValue=255)


def _width_and_offset(profiles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Find the width and the middle of the vessel in each profile, as shares of its reach."""
    # Only the run of vessel nearest to the middle counts, not a neighbouring vessel.
    run_numbers = np.cumsum(profiles == 0, axis=1, dtype=np.uint8)
    nearest = np.argmax(profiles * (1 - abs(SAMPLES) / 2), axis=1)
    nearest_run = np.take_along_axis(run_numbers, nearest[:, None], axis=1)
    profiles = profiles * (run_numbers == nearest_run)

    area = profiles.sum(axis=1, dtype=np.float32)
    is_cut_off = (profiles[:, 0] > 0) | (profiles[:, -1] > 0)
    area[(area == 0) | is_cut_off] = np.nan
    moment = (profiles * SAMPLES).sum(axis=1)
    spacing = SAMPLES[1] - SAMPLES[0]
    return area / 255 * spacing, moment / area
