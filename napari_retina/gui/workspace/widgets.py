"""Small widgets. None takes the keyboard focus, which would swallow the labelling keys."""

import html
from collections.abc import Callable, Iterable, Sequence

from qtpy.QtCore import Qt
from qtpy.QtGui import QColor, QIcon, QPixmap
from qtpy.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from napari_retina.gui.workspace.actions import Actions
from napari_retina.gui.workspace.tasks import LatestTask
from napari_retina.gui.workspace.workspace import Workspace

NO_FOCUS = Qt.FocusPolicy.NoFocus
PANEL_WIDTH = 360
UNLIMITED = 2**24 - 1  # This is Qt's largest size for a widget.
MOST_MESSAGE_LINES = 6
ERROR_STYLE = "background: #a8232d; color: white; padding: 3px; border-radius: 2px"


def button(title: str, tooltip: str = "") -> QPushButton:
    widget = QPushButton(title)
    widget.setToolTip(tooltip)
    widget.setFocusPolicy(NO_FOCUS)
    return widget


def action_button(actions: Actions, name: str, checkable: bool = False) -> QPushButton:
    action = actions.table[name]
    short_key = f" ({action.key})" if len(action.key) == 1 else ""
    key_line = f"\nKey: {action.shown_key}" if action.key else ""
    widget = button(action.title + short_key, action.help + key_line)
    widget.setObjectName(name)
    widget.setCheckable(checkable)
    widget.clicked.connect(lambda: actions.perform(name))
    return widget


def action_row(actions: Actions, *names: str) -> QWidget:
    buttons = [action_button(actions, name) for name in names]
    return row(*buttons)


def reporting_button(
    workspace: Workspace, title: str, run: Callable[[], object], tooltip: str = ""
) -> QPushButton:
    """Make a button that shows bad input as a message."""

    def on_click() -> None:
        with workspace.reporting():
            run()

    widget = button(title, tooltip)
    widget.clicked.connect(on_click)
    return widget


def check_box(title: str, checked: bool) -> QCheckBox:
    widget = QCheckBox(title)
    widget.setChecked(checked)
    widget.setFocusPolicy(NO_FOCUS)
    return widget


def combo_box(name: str) -> QComboBox:
    widget = QComboBox()
    widget.setObjectName(name)
    widget.setFocusPolicy(NO_FOCUS)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    widget.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return widget


def list_choices(box: QComboBox, titles: dict[str, str], chosen: str) -> None:
    """Fill the box from titles by value, and select `chosen`, or the first if it is missing."""
    box.clear()
    for value, title in titles.items():
        box.addItem(title, value)
    box.setCurrentIndex(max(0, box.findData(chosen)))


def table(*headings: str) -> QTreeWidget:
    widget = QTreeWidget()
    widget.setHeaderLabels(headings)
    widget.setRootIsDecorated(False)
    widget.setFocusPolicy(NO_FOCUS)
    widget.setMaximumHeight(150)
    return widget


def share_width(widget: QTreeWidget) -> None:
    """Give each column of figures the width that it needs, and the first column the rest."""
    header = widget.header()
    assert header is not None
    header.setStretchLastSection(False)
    header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    widget.setTextElideMode(Qt.TextElideMode.ElideMiddle)


def fill_table(widget: QTreeWidget, rows: Iterable[Sequence[str]]) -> None:
    widget.clear()
    widget.addTopLevelItems([QTreeWidgetItem(cells) for cells in rows])
    widget.resizeColumnToContents(0)


def text(content: str = "") -> QLabel:
    """Make a label of wrapped plain text, so that a file's name is never read as markup."""
    widget = QLabel(content)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setWordWrap(True)
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return widget


def as_plain_tooltip(content: str) -> str:
    """A tooltip has no plain format, and only wraps its lines as markup."""
    return f"<p>{html.escape(content)}</p>" if content else ""


def line(hint: str, content: str = "") -> QLineEdit:
    """Make a field for text, which takes the keyboard only from a click until Enter."""
    widget = QLineEdit(content)
    widget.setPlaceholderText(hint)
    widget.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
    widget.returnPressed.connect(widget.clearFocus)  # That gives the letters back to the tools.
    return widget


def heading(title: str) -> QLabel:
    widget = QLabel(title)
    widget.setStyleSheet("font-weight: bold; margin-top: 4px")
    return widget


def swatch(colour: str) -> QIcon:
    pixmap = QPixmap(12, 12)
    pixmap.fill(QColor(colour))
    return QIcon(pixmap)


def legend(colour: str, meaning: str) -> QLabel:
    widget = QLabel(meaning)
    widget.setStyleSheet(f"border-left: 12px solid {colour}; padding-left: 2px")
    return widget


def row(*widgets: QWidget) -> QWidget:
    return _container(QHBoxLayout(), widgets)


def column(*widgets: QWidget) -> QWidget:
    return _container(QVBoxLayout(), widgets)


def grid(columns: int, *widgets: QWidget) -> QWidget:
    layout = QGridLayout()
    for index, widget in enumerate(widgets):
        row_index, column_index = divmod(index, columns)
        layout.addWidget(widget, row_index, column_index)
    return _container(layout, ())


class Message(QWidget):
    """A label that shows the workspace's last message."""

    def __init__(self, workspace: Workspace, first: str = "") -> None:
        super().__init__()
        self.line = text(first)
        self.line.setAlignment(Qt.AlignmentFlag.AlignTop)
        # With room for three lines, the buttons above do not move under the mouse.
        self.line.setMinimumHeight(3 * self.fontMetrics().lineSpacing() + 8)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.line)
        workspace.said.connect(self._show)

    def _show(self, message: str, is_error: bool) -> None:
        lines = message.splitlines()[:MOST_MESSAGE_LINES]
        self.line.setText("\n".join(lines))
        self.line.setStyleSheet(ERROR_STYLE if is_error else "")


class TaskProgress(QWidget):
    """A progress bar with a Cancel button, shown while a task is busy."""

    def __init__(self, task: LatestTask, cancel: Callable[[], None]) -> None:
        super().__init__()
        self.bar = QProgressBar()
        stop = button("Cancel")
        stop.clicked.connect(cancel)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(row(self.bar, stop))
        task.progressed.connect(self._show_progress)
        task.busy_changed.connect(self._show_busy)
        if not task.busy:
            self.hide()

    def _show_busy(self, busy: bool) -> None:
        self.bar.setValue(0)
        self.setVisible(busy)

    def _show_progress(self, share: float) -> None:
        self.bar.setValue(round(100 * share))


class Page(QScrollArea):
    """A tab, which scrolls rather than make the window taller than a small screen."""

    def fill(self, *widgets: QWidget, stretch: bool = True) -> None:
        layout = QVBoxLayout()
        content = _container(layout, widgets)
        layout.setContentsMargins(2, 4, 2, 2)
        if stretch:
            layout.addStretch()
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(NO_FOCUS)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)


def _container(
    layout: QHBoxLayout | QVBoxLayout | QGridLayout, widgets: tuple[QWidget, ...]
) -> QWidget:
    container = QWidget()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(4)
    for widget in widgets:
        layout.addWidget(widget)
    container.setLayout(layout)
    return container
