"""The user's data folder."""

import hashlib
import os
from pathlib import Path

from platformdirs import user_data_path


def data_folder() -> Path:
    return Path(os.environ.get("NAPARI_RETINA_HOME") or user_data_path("napari-retina", False))


def drafts_folder() -> Path:
    """Decisions about photographs outside any project are kept here."""
    return data_folder() / "drafts"


def name_for_folder(images: Path) -> str:
    """Name a file in the data folder that is about a folder of photographs."""
    return hashlib.sha256(os.fsencode(images)).hexdigest()[:16]
