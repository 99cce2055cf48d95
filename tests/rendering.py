"""Photographs of vessels whose widths are known, made as a camera would make them."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

import napari_retina as retina
from napari_retina.imaging.field import find_field_of_view
from napari_retina.measures.measurement import Measurement, measure_labels

SIDE = 720
CENTRE = complex(SIDE // 2, SIDE // 2)  # Points are complex: row + col·i.
DISC_RADIUS = 60
FINE = 2  # The retina is drawn this many times finer than the camera's pixels.
ARTERIES = (12, 11, 9.5, 8, 7, 6)
VEINS = (17, 15, 12.5, 11, 9, 7.5)


class Vessel(NamedTuple):
    """A straight vessel that leads from the disc, moved sideways by `shift` pixels."""

    label: int
    width: float
    degrees: float
    shift: float = 0
    start: float = 70
    end: float = 330


def star(arteries: Sequence[float] = ARTERIES, veins: Sequence[float] = VEINS) -> list[Vessel]:
    vessels = [Vessel(retina.ARTERY, width, 5 + 58 * n) for n, width in enumerate(arteries)]
    return vessels + [Vessel(retina.VEIN, width, 33 + 58 * n) for n, width in enumerate(veins)]


def _across(vessel: Vessel, fine: int) -> np.ndarray:
    """Give each pixel's distance from a vessel's axis in its radii, and 9 beyond its ends."""
    places = ((np.arange(SIDE * fine) + 0.5) / fine - 0.5 - CENTRE.real).astype(np.float32)
    direction = cmath.rect(1, math.radians(vessel.degrees))
    along = places[:, None] * direction.real + places * direction.imag
    sideways = places * direction.real - places[:, None] * direction.imag - vessel.shift
    is_beside = (vessel.start < along) & (along < vessel.end)
    return np.where(is_beside, abs(sideways) / (vessel.width / 2), 9)


def photograph_of(
    vessels: list[Vessel], reflex: float = 0.3, blur: float = 1, noise: float = 2
) -> np.ndarray:
    """Render cylinders that absorb by Beer and Lambert's law.

    `reflex` is a share of the absorbance in the middle, `blur` is in pixels, and `noise` is in grey
    levels of the green channel, whose background is about 110.
    """
    absorbance = np.zeros((SIDE * FINE,) * 2, np.float32)
    for vessel in vessels:
        across = _across(vessel, FINE)
        is_inside = across < 1
        inside = across[is_inside]
        shape = np.sqrt(1 - inside**2) - reflex * np.exp(-0.5 * (inside / 0.25) ** 2)
        absorbance[is_inside] += (0.1 + 0.02 * vessel.width) * shape
    blurred = cv2.GaussianBlur(np.exp(-absorbance), (0, 0), blur * FINE)
    light = cv2.resize(blurred, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    rows, cols = np.indices(light.shape)
    light *= 0.85 + 0.3 * cols / SIDE
    light += np.random.default_rng(0).normal(0, noise / 110, light.shape)
    light *= abs(rows + 1j * cols - CENTRE) < SIDE / 2 - 10
    return np.rint(light[..., None] * (180, 110, 50)).clip(0, 255).astype(np.uint8)


def labels_of(vessels: list[Vessel], widening: float = 1) -> np.ndarray:
    """Label the vessels, `widening` times as wide as they are."""
    labels = np.zeros((SIDE, SIDE), np.uint8)
    for vessel in vessels:
        labels[_across(vessel, 1) < widening] |= vessel.label
    return labels


def measure(photograph: np.ndarray, labels: np.ndarray, **options) -> Measurement:
    disc = retina.Disc(centre=(CENTRE.real, CENTRE.imag), radius=DISC_RADIUS)
    field = find_field_of_view(photograph)
    return measure_labels(
        photograph, labels, field, retina.Landmarks(disc=disc), None, (), **options
    )
