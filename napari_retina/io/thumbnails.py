"""Small square pictures of photographs."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from napari_retina.io.images import load_photograph


def thumbnail(path: Path, side: int) -> np.ndarray:
    photograph = load_photograph(path)
    # Skipping pixels down to four times the final size makes the smooth resizing quick.
    step = max(1, min(photograph.shape[:2]) // (4 * side))
    reduced = Image.fromarray(photograph[::step, ::step])
    square = ImageOps.pad(reduced, (side, side))
    return np.asarray(square)
