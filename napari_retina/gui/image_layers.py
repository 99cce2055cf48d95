"""Image layers that napari or the user made."""

from contextlib import suppress

import imageio.v3 as imageio
import numpy as np
from napari.layers import Image, Layer

from napari_retina.errors import RetinaError
from napari_retina.gui.document import DERIVED
from napari_retina.io.images import load_photograph


def is_photograph(layer: Layer) -> bool:
    return (
        isinstance(layer, Image)
        and layer.ndim == 2
        and not layer.multiscale
        and DERIVED not in layer.metadata
    )


def read_as_we_would(layer: Image) -> None:
    """napari's reader ignores EXIF rotation and shows CMYK as RGBA; labels would then not fit."""
    if layer.source.path is None:
        return
    with suppress(RetinaError, OSError, ValueError):  # another plugin's format
        ours = load_photograph(layer.source.path)
        ours = ours if layer.rgb else ours[..., 0]
        if not np.array_equal(ours, layer.data):
            is_unaltered = np.array_equal(imageio.imread(layer.source.path), layer.data)
            if is_unaltered:
                layer.data = ours
                layer.contrast_limits = (0, 255)
