"""The settings that are remembered about the user, in the data folder."""

from functools import partial

from qtpy.QtCore import QSettings

from napari_retina.gui.workspace.settings import Settings
from napari_retina.project.home import data_folder

STORED_AS = {
    "grader": "grader",
    "colour_blind": "colour_blind",
    "last_project": "project",
    "review_job": "review_job",
}


def remembered_settings() -> Settings:
    """Read the settings, and have each later change to them written."""
    settings = Settings()
    for name, key in STORED_AS.items():
        default = getattr(settings, name)
        setattr(settings, name, _file().value(key, default, type(default)))
        settings.events[name].connect(partial(_remember, key), max_args=1)
    return settings


def _remember(key: str, value: object) -> None:
    _file().setValue(key, value)


def _file() -> QSettings:
    return QSettings(str(data_folder() / "settings.ini"), QSettings.Format.IniFormat)
