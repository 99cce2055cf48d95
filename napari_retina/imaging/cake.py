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
    """Return (orientations, size, size) slices of the spectrum that add up to a disc.

    Zero frequency is in the middle. Slice k answers to lines at k × 360° / orientations.
    """
    frequencies = 2 * np.fft.fftshift(np.fft.fftfreq(size))  # as shares of the Nyquist frequency
    down, right = np.meshgrid(frequencies, frequencies, indexing="ij")
    radius_squared = down**2 + right**2
    disc = gammaincc(CUT_OFF_ORDER + 1, radius_squared * (CUT_OFF_ORDER + 0.5) / CUT_OFF**2)

    # A line's spectrum lies at right angles to it. Directions are counted in slices here.
    direction = (np.arctan2(-down, right) - np.pi / 2) * orientations / (2 * np.pi)
    offset = direction - np.arange(orientations)[:, None, None]
    offset = (offset + orientations / 2) % orientations - orientations / 2
    # B-splines that are one step apart add up to one, so the slices leave no gaps.
    spline = BSpline.basis_element([-1.5, -0.5, 0.5, 1.5], extrapolate=False)
    slices = np.nan_to_num(spline(offset))
    slices[:, radius_squared == 0] = 1 / orientations
    return slices * disc


def cake_filters(size: int = 7, orientations: int = 24) -> np.ndarray:
    """Return (orientations, size, size) float32 kernels whose correlation is high on dark lines.

    They are the negative real parts of the single-sided wavelets, each of which looks along one
    half of its line, with zero mean and unit norm. `size` is odd.
    """
    spectra = np.fft.ifftshift(cake_spectra(SPECTRUM_SIZE, orientations), axes=(1, 2))
    wavelets = np.fft.fftshift(np.fft.ifft2(spectra), axes=(1, 2))
    reach = size // 2
    middle = slice(SPECTRUM_SIZE // 2 - reach, SPECTRUM_SIZE // 2 + reach + 1)

    down, right = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    angles = np.linspace(0, 2 * np.pi, orientations, endpoint=False)[:, None, None]
    distance_ahead = right * np.cos(angles) - down * np.sin(angles)
    forward_half = (1 + erf(distance_ahead)) / 2
    window = forward_half * np.exp(-(down**2 + right**2) / (2 * (size / 3.5) ** 2))
    filters = -wavelets.real[:, middle, middle] * window

    # The mean is taken out in the shape of the window, so that the kernel still fades at its edge.
    means = filters.sum(axis=(1, 2)) / window.sum(axis=(1, 2))
    filters -= window * means[:, None, None]
    norms = np.linalg.norm(filters, axis=(1, 2), keepdims=True)
    return (filters / norms).astype(np.float32)
