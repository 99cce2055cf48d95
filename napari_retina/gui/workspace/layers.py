"""The layers of one photograph, and how new ones line up with it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import cv2
import numpy as np
from napari.layers import Image, Labels, Layer

from napari_retina.gui.workspace.napari_internals import drop_polygon, load_afresh, outline_with
from napari_retina.gui.workspace.palettes import (
    MISTAKES,
    STANDARD,
    STRUCTURE_COLOURS,
    fading_colormap,
    label_colormap,
)
from napari_retina.imaging.frame import Frame
from napari_retina.vessels.classes import CLASS_NAMES

DERIVED = "napari_retina_derived"  # This key is in the metadata of the layers that we make.
PREVIEW, ZONES, SECTIONS = "preview", "disc and zones", "cross-sections"
QUESTION, SHADE = "question", "not yet seen"
# These are emptied, and not removed, when the next photograph of a folder comes.
REUSED = (PREVIEW, ZONES, SECTIONS, QUESTION, SHADE)
ENHANCED = "enhanced"  # The names of enhanced views start with this.
LABEL_OPACITY = 0.7


def is_photograph(layer: Layer) -> bool:
    is_flat_image = isinstance(layer, Image) and layer.ndim == 2 and not layer.multiscale
    return is_flat_image and DERIVED not in layer.metadata


def outlines(labels: np.ndarray, thickness: int) -> np.ndarray:
    """Keep just the pixels inside each edge of a class, as napari's contours do."""
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    classes = labels.astype(np.uint8, copy=False)
    is_edge = cv2.dilate(classes, cross) != cv2.erode(classes, cross, iterations=thickness)
    return labels * is_edge


class Layers:
    def __init__(self, image: Image, labels: np.ndarray, earlier: "Layers | None" = None) -> None:
        """Adding and removing layers is slow, so it takes over those of an `earlier` photograph."""
        self.image = image
        self.derived: dict[str, Layer] = {}
        if earlier is None:
            self.labels = Labels(
                labels.copy(),
                colormap=label_colormap(STANDARD),
                features={"class": CLASS_NAMES},
                opacity=LABEL_OPACITY,
                **self.placement(),
            )
            outline_with(self.labels, outlines)
            self.labels.brush_size = max(2, round(max(labels.shape) / 200))
        else:
            self.derived = {
                name: earlier.derived[name] for name in REUSED if name in earlier.derived
            }
            self.labels = earlier.labels
            self.labels.scale = (1, 1)
            self.labels.translate = (0, 0)
            self.labels.rotate = 0
            self.labels.affine = self.placement()["affine"]
            drop_polygon(self.labels)
            load_afresh(self.labels, labels)
        self.labels.name = f"{image.name} labels"

    def show_outlines(self, are_wanted: bool) -> None:
        """Draw the labels as outlines, which are thicker on a large photograph, or filled."""
        thickness = max(1, round(max(self.labels.data.shape) / 1600)) if are_wanted else 0
        if self.labels.contour != thickness:
            self.labels.contour = thickness
        # Thin lines need full colour. An opacity that the user has chosen stays.
        if self.labels.opacity in (LABEL_OPACITY, 1):
            self.labels.opacity = 1 if are_wanted else LABEL_OPACITY

    def all(self) -> list[Layer]:
        return [self.image, *self.derived.values(), self.labels]

    def __contains__(self, layer: object) -> bool:
        return layer in self.all()

    def placement(
        self, first_pixel: np.ndarray | float = 0, pixel_size: np.ndarray | float = 1
    ) -> dict[str, Any]:
        """Give the arguments that line an array up, given its grid in the photograph's pixels."""
        native = first_pixel + pixel_size * np.array([(0, 0), (1, 0), (0, 1)])
        origin, down, across = (np.array(self.image.data_to_world(point)) for point in native)
        affine = np.eye(3)
        affine[:2] = np.column_stack([down - origin, across - origin, origin])
        return {"affine": affine, "units": self.image.units, "metadata": {DERIVED: True}}

    def placement_of(self, frame: Frame) -> dict[str, Any]:
        return self.placement(frame.origin, frame.pixel_size) | {"interpolation2d": "linear"}

    def map_layers(
        self, title: str, maps: Mapping[str, np.ndarray], frame: Frame
    ) -> list[Callable[[], Layer]]:
        """Give a maker of a layer for each map of values from 0 to 1, with the types on top."""
        return [
            partial(
                Image,
                maps[structure],
                name=f"{structure} {title}",
                colormap=fading_colormap(colour),
                contrast_limits=(0, 1),
                **self.placement_of(frame),
            )
            for structure, colour in STRUCTURE_COLOURS.items()
            if structure in maps
        ]

    def difference_layer(
        self, name: str, differences: np.ndarray, meanings: Sequence[str]
    ) -> Labels:
        layer = Labels(
            differences,
            name=name,
            colormap=label_colormap(MISTAKES),
            features={"difference": meanings},
            opacity=1,
            **self.placement(),
        )
        layer.editable = False
        return layer
