"""What keeps the window from freezing, besides doing the work on other threads."""

import gc
import sys
from functools import cache

import numpy as np
from napari.layers import Labels

from napari_retina.analysis.inputs import Segmentation


def prepare_interpreter() -> None:
    # Each call of Qt or numpy gives up the GIL, and would wait 5 ms to get it back from a worker.
    sys.setswitchinterval(min(sys.getswitchinterval(), 0.0005))
    Labels(np.zeros((2, 2), np.uint8))  # napari's first layer loads pandas and pint.
    exempt_from_collection("napari")


@cache
def exempt_from_collection(library: str) -> None:
    """Call once a large library is loaded. Walking its objects would stop the window for 0.3 s."""
    gc.freeze()


def load_models(segmentation: Segmentation) -> None:
    """This imports torch, so it is not for the GUI thread. It fails for a bad model or device."""
    from napari_retina.models.model import resolve_models

    resolve_models(segmentation.models, segmentation.device)
    exempt_from_collection("torch")
