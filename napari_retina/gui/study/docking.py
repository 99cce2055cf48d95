"""Putting a widget below the photograph."""

from contextlib import suppress
from typing import Any

from qtpy.QtCore import QEvent, QObject, Qt, QTimer
from qtpy.QtWidgets import QDockWidget, QWidget

from napari_retina.gui.workspace.napari_internals import main_window

WIDE_WINDOW = 1700  # In a narrower one, napari's docks on the left give way.
LAYOUT_MILLISECONDS = 200
Area, Corner = Qt.DockWidgetArea, Qt.Corner


class DockBelow(QObject):
    def __init__(self, viewer: Any, widget: QWidget, title: str, height: int) -> None:
        super().__init__(widget)
        self._viewer, self._widget, self._title, self._height = viewer, widget, title, height
        self._window: Any = main_window(viewer)
        self._given_way: list[QDockWidget] = []
        widget.installEventFilter(self)

    def show(self) -> None:
        """Dock the widget, or bring it back if its dock was hidden or closed."""
        window, dock = self._window, self._widget.parent()
        if not self._widget.isVisible():
            # The canvas shrinks, and would cut the photograph off.
            QTimer.singleShot(LAYOUT_MILLISECONDS, self._viewer.reset_view)
        if not isinstance(dock, QDockWidget):
            # The docks at the sides need the window's whole height on a small screen.
            window.setCorner(Corner.BottomLeftCorner, Area.LeftDockWidgetArea)
            window.setCorner(Corner.BottomRightCorner, Area.RightDockWidgetArea)
            dock = self._viewer.window.add_dock_widget(
                self._widget, name=self._title, area="bottom"
            )
            window.resizeDocks([dock], [self._height], Qt.Orientation.Vertical)
        self._widget.show()
        dock.show()
        dock.raise_()
        if window.width() < WIDE_WINDOW and not dock.isFloating():
            for other in window.findChildren(QDockWidget):
                is_docked = other.isVisible() and not other.isFloating() and other is not dock
                is_ours = type(other.widget()).__module__.startswith("napari_retina")
                if (
                    is_docked
                    and not is_ours
                    and window.dockWidgetArea(other) == Area.LeftDockWidgetArea
                ):
                    other.hide()
                    self._given_way.append(other)

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:
        if event and event.type() == QEvent.Type.Hide and not event.spontaneous():
            with suppress(RuntimeError):  # The window is closing.
                while self._given_way:
                    self._given_way.pop().show()
        return False
