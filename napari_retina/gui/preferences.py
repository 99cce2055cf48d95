"""What is remembered about the user, in the data folder."""

from qtpy.QtCore import QSettings

from napari_retina.store.drafts import data_folder


def grader_name() -> str:
    return str(_settings().value("grader", ""))


def set_grader_name(name: str) -> None:
    _settings().setValue("grader", name.strip())


def _settings() -> QSettings:
    return QSettings(str(data_folder() / "settings.ini"), QSettings.Format.IniFormat)
