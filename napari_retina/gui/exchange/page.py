"""The tab for importing, exporting and comparing with a second reader."""

from collections.abc import Callable
from pathlib import Path

from qtpy.QtWidgets import QLabel, QMessageBox, QPlainTextEdit, QPushButton

from napari_retina.errors import RetinaError
from napari_retina.gui.exchange.exchange import Exchange
from napari_retina.gui.exchange.second_reader import MEANINGS, SecondReader
from napari_retina.gui.workspace import widgets
from napari_retina.gui.workspace.actions import Actions
from napari_retina.gui.workspace.dialogs import ask_for_file, ask_for_folder
from napari_retina.gui.workspace.palettes import MISTAKES
from napari_retina.project.export_folder import FORMATS, MANIFEST

CODINGS = {
    None: "work it out",
    "rite": "RITE colours",
    "rrwnet": "RRWNet colours",
    "index": "class indices",
    "mask": "vessel mask",
}


class ExchangePage(widgets.Page):
    def __init__(self, exchange: Exchange, second_reader: SecondReader, actions: Actions) -> None:
        super().__init__()
        self.exchange, self.workspace = exchange, exchange.workspace
        self.format, self.which = widgets.combo_box("format"), widgets.combo_box("which")
        for name, title in FORMATS.items():
            self.format.addItem(title, name)
        self.which.addItems(["done images", "all with labels"])
        self.coding = widgets.combo_box("coding")
        for coding, title in CODINGS.items():
            self.coding.addItem(title, coding)
        self.coding.setCurrentText(CODINGS[exchange.coding])
        self.coding.currentIndexChanged.connect(self._choose_coding)

        tooltip = "For the photograph on show. Ctrl+Z undoes it."
        one = widgets.reporting_button(
            self.workspace, "Import one file…", self._import_file, tooltip
        )
        forget = widgets.button("Stop comparing")
        forget.clicked.connect(second_reader.forget)
        self.running = widgets.TaskProgress(exchange.task, exchange.task.cancel)
        self.report = QPlainTextEdit()
        self.report.setReadOnly(True)
        self.report.setFocusPolicy(widgets.NO_FOCUS)
        exchange.reported.connect(self._show_report)

        self.fill(
            widgets.heading("Export the project"),
            widgets.row(self.format, self.which),
            self._folder_button("Export to a folder…", self._export),
            widgets.heading("Import labels"),
            widgets.row(QLabel("Coding"), self.coding),
            widgets.row(one, self._folder_button("Import a folder…", exchange.import_folder)),
            widgets.heading("Second reader"),
            widgets.row(self._folder_button("Compare with…", second_reader.compare_with), forget),
            widgets.row(*(widgets.legend(c, MEANINGS[kind]) for kind, c in MISTAKES.items())),
            widgets.action_button(actions, "second grader"),
            self.running,
            self.report,
            stretch=False,
        )

    def _folder_button(self, title: str, use: Callable[[Path], None]) -> QPushButton:
        def ask() -> None:
            self.workspace.require_project()
            if self.exchange.task.busy:
                raise RetinaError("Wait for the job under way, or cancel it.")
            folder = ask_for_folder(self.workspace, title.rstrip("…"))
            if folder:
                use(folder)

        return widgets.reporting_button(self.workspace, title, ask)

    def _choose_coding(self) -> None:
        self.exchange.coding = self.coding.currentData()

    def _import_file(self) -> None:
        self.workspace.require_document()
        path = ask_for_file(self.workspace, "Import labels")
        if path:
            self.exchange.import_file(path)

    def _export(self, out: Path) -> None:
        kind, everything = self.format.currentData(), self.which.currentIndex() == 1
        is_taken = (out / MANIFEST).exists() or (out / kind).exists()
        if is_taken:
            question = "This folder holds an earlier export. Bring it up to date?"
            if QMessageBox.question(self, "Export", question) != QMessageBox.StandardButton.Yes:
                return
        self.exchange.export(out, kind, everything, overwrite=is_taken)

    def _show_report(self, lines: list[str]) -> None:
        self.report.setPlainText("\n".join(lines))
