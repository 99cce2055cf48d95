"""Where corrections to a photograph outside any project are kept: the user's data folder."""

import hashlib
import os
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

import numpy as np
from platformdirs import user_data_path

from napari_retina.store.autosave import Autosaver, InUseError
from napari_retina.store.entry import Entry, Work


def data_folder() -> Path:
    return Path(os.environ.get("NAPARI_RETINA_HOME") or user_data_path("napari-retina", False))


def open_draft(autosaver: Autosaver, photograph: np.ndarray) -> tuple[Entry, Work]:
    """The draft is found by the pixels, so it follows a file that is renamed or moved."""
    rows, cols = photograph.shape[:2]
    key = f"{cols}x{rows}-{hashlib.sha256(photograph.data).hexdigest()[:24]}"
    # Each window that shows the photograph has a draft of its own. The newest comes first.
    folder = data_folder() / "drafts"
    earlier = sorted((folder / "records").glob(f"{key}-*.json"), key=lambda p: -p.stat().st_mtime)
    for name in chain((path.stem for path in earlier), (f"{key}-{copy}" for copy in count(1))):
        entry = Entry(folder, name, in_project=False)
        with suppress(InUseError):
            return entry, autosaver.open(entry)
    raise AssertionError
