"""Small square pictures of photographs."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from napari_retina.io.images import load_photograph


def thumbnail(path: Path, side: int) -> np.ndarray:
    photograph = load_photograph(path)
    step = max(1, min(photograph.shape[:2]) // (4 * side))
    return np.asarray(ImageOps.pad(Image.fromarray(photograph[::step, ::step]), (side, side)))
