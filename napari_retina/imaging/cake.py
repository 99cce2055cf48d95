"""Cake wavelets (Duits et al. 2007): line detectors whose spectra are slices of a disc.

Angles run anticlockwise from the x axis as the image is seen, so 90° points up.
"""

import numpy as np
from scipy.interpolate import BSpline
from scipy.special import erf, gammaincc

CUT_OFF = 0.8  # share of the Nyquist frequency at which the disc has half faded
CUT_OFF_ORDER = 8
SPECTRUM_SIZE = 129


def cake_spectra(size: int, orientations: int = 24) -> np.ndarray:
    """(orientations, size, size) slices, zero frequency in the middle, that add up to a disc.

    Slice k answers to lines at k × 360° / orientations.
    """
    down, right = np.meshgrid(*2 * [2 * np.fft.fftshift(np.fft.fftfreq(size))], indexing="ij")
    radius_squared = down**2 + right**2
    disc = gammaincc(CUT_OFF_ORDER + 1, radius_squared * (CUT_OFF_ORDER + 0.5) / CUT_OFF**2)

    # A line's spectrum lies at right angles to it. Shifted B-splines add up to one.
    direction = (np.arctan2(-down, right) - np.pi / 2) * orientations / (2 * np.pi)
    offset = direction - np.arange(orientations)[:, None, None]
    offset = (offset + orientations / 2) % orientations - orientations / 2
    spline = BSpline.basis_element([-1.5, -0.5, 0.5, 1.5], extrapolate=False)
    slices = np.nan_to_num(spline(offset))
    slices[:, radius_squared == 0] = 1 / orientations
    return slices * disc


def cake_filters(size: int = 7, orientations: int = 24) -> np.ndarray:
    """(orientations, size, size) float32 kernels to correlate with: high on dark lines.

    They are the negative real parts of the single-sided wavelets, each of which looks along one
    half of its line, with zero mean and unit norm. `size` is odd.
    """
    spectra = np.fft.ifftshift(cake_spectra(SPECTRUM_SIZE, orientations), axes=(1, 2))
    wavelets = np.fft.fftshift(np.fft.ifft2(spectra), axes=(1, 2))
    reach = size // 2
    middle = slice(SPECTRUM_SIZE // 2 - reach, SPECTRUM_SIZE // 2 + reach + 1)

    down, right = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    angles = np.linspace(0, 2 * np.pi, orientations, endpoint=False)[:, None, None]
    ahead = (1 + erf(right * np.cos(angles) - down * np.sin(angles))) / 2
    window = ahead * np.exp(-(down**2 + right**2) / (2 * (size / 3.5) ** 2))
    filters = -wavelets.real[:, middle, middle] * window
    filters -= window * (filters.sum((1, 2)) / window.sum((1, 2)))[:, None, None]
    return (filters / np.linalg.norm(filters, axis=(1, 2), keepdims=True)).astype(np.float32)
