"""The cheat sheet."""

from qtpy.QtCore import Qt

from napari_retina.gui.actions import key_table
from napari_retina.gui.panels import widgets


class KeysPage(widgets.Page):
    def __init__(self) -> None:
        super().__init__()
        sheet = widgets.text(key_table())
        sheet.setTextFormat(Qt.TextFormat.MarkdownText)
        self.fill(sheet)
