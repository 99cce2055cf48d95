"""Drawn retinas with known vessels."""

import cv2
import numpy as np

import napari_retina as retina

SHAPE = (600, 640)

# Each vessel is its width and its corners as (row, col). The disc is at the left.
ARTERY_TRUNK = (9, [(290, 70), (200, 200), (200, 560)])
UPPER_BRANCH = (5, [(200, 260), (110, 380)])
LOWER_BRANCH = (5, [(200, 440), (270, 540)])
VEIN_TRUNK = (11, [(315, 70), (400, 200), (400, 540)])
CROSSER = (7, [(400, 250), (200, 380), (130, 425)])  # a vein, over the artery's trunk
ARTERIES, VEINS = [ARTERY_TRUNK, UPPER_BRANCH, LOWER_BRANCH], [VEIN_TRUNK, CROSSER]
CROSSING_POINT = (200, 380)


def mask(vessels, zoom=1):
    image = np.zeros(np.multiply(SHAPE, zoom), np.uint8)
    for width, corners in vessels:
        points = np.int32(corners)[:, ::-1] * zoom
        cv2.polylines(image, [points], False, 1, width * zoom - 1)
    return image


def draw_labels(arteries=ARTERIES, veins=VEINS, zoom=1):
    return mask(arteries, zoom) + 2 * mask(veins, zoom)


def draw_photograph(vessels=(*ARTERIES, *VEINS), zoom=1):
    rows, cols = np.indices(np.multiply(SHAPE, zoom), np.float32) / zoom
    light = 1 + 0.6 * np.exp(-((rows - 300) ** 2 + (cols - 70) ** 2) / 1500)
    light *= 1 - 0.25 * cv2.GaussianBlur(np.float32(mask(vessels, zoom)), (0, 0), 0.8 * zoom)
    light += np.random.default_rng(0).normal(0, 0.01, light.shape)
    light *= np.hypot(rows - 300, cols - 320) < 295
    return np.uint8(light[..., None] * (140, 80, 30))


def scene_of(labels, vessels=(*ARTERIES, *VEINS), zoom=1):
    disc = retina.Disc(centre=(300 * zoom, 60 * zoom), radius=25 * zoom)
    photograph = draw_photograph(vessels, zoom)
    return retina.Scene.of(photograph, labels, landmarks=retina.Landmarks(disc=disc))
