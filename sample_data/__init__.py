"""The photograph under File > Open Sample. README.md gives its credit."""

from pathlib import Path
from typing import Any

from napari_retina.io.images import load_photograph

PHOTOGRAPH = Path(__file__).parent / "retina.jpg"


def sample_layers() -> list[tuple[Any, ...]]:
    return [(load_photograph(PHOTOGRAPH), {"name": PHOTOGRAPH.stem, "rgb": True}, "image")]
