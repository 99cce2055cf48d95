"""The tab for importing, exporting and comparing with a second reader."""

from collections.abc import Callable
from pathlib import Path

from qtpy.QtWidgets import QLabel, QMessageBox, QPlainTextEdit, QPushButton

from napari_retina.gui.app import App
from napari_retina.gui.files import ask_for_file, ask_for_folder
from napari_retina.gui.palettes import MISTAKES
from napari_retina.gui.panels import widgets
from napari_retina.gui.second_reader import MEANINGS
from napari_retina.store.export import FORMATS, MANIFEST

CODINGS = {
    None: "work it out",
    "rite": "RITE colours",
    "rrwnet": "RRWNet colours",
    "index": "class indices",
    "mask": "vessel mask",
}


class ExchangePage(widgets.Page):
    def __init__(self, app: App) -> None:
        super().__init__()
        self.app, exchange = app, app.exchange
        self.format, self.which = widgets.combo_box("format"), widgets.combo_box("which")
        for name, title in FORMATS.items():
            self.format.addItem(title, name)
        self.which.addItems(["done images", "all with labels"])
        self.coding = widgets.combo_box("coding")
        for coding, title in CODINGS.items():
            self.coding.addItem(title, coding)
        self.coding.setCurrentText(CODINGS[exchange.coding])
        self.coding.currentIndexChanged.connect(self._choose_coding)

        one = widgets.button("Import one file…", "For the photograph on show. Ctrl+Z undoes it.")
        one.clicked.connect(self._import_file)
        forget = widgets.button("Stop comparing")
        forget.clicked.connect(app.second_reader.forget)
        self.running = widgets.LaneProgress(exchange.lane, exchange.lane.cancel)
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
            widgets.row(
                self._folder_button("Compare with…", app.second_reader.compare_with), forget
            ),
            widgets.row(*(widgets.legend(c, MEANINGS[kind]) for kind, c in MISTAKES.items())),
            self.running,
            self.report,
            stretch=False,
        )

    def _folder_button(self, title: str, use: Callable[[Path], None]) -> QPushButton:
        def ask() -> None:
            workspace = self.app.workspace
            with workspace.reporting():
                self.app.folder.require_project()
                if self.app.exchange.lane.busy:
                    workspace.complain("Wait for the job under way, or cancel it.")
                elif folder := ask_for_folder(workspace, title.rstrip("…")):
                    use(folder)

        button = widgets.button(title)
        button.clicked.connect(ask)
        return button

    def _choose_coding(self) -> None:
        self.app.exchange.coding = self.coding.currentData()

    def _import_file(self) -> None:
        workspace = self.app.workspace
        with workspace.reporting():
            workspace.require_document()
            if path := ask_for_file(workspace, "Import labels"):
                self.app.exchange.import_file(path)

    def _export(self, out: Path) -> None:
        kind = self.format.currentData()
        taken = (out / MANIFEST).exists() or (out / kind).exists()
        question = "This folder holds an earlier export. Write over it?"
        if (
            not taken
            or QMessageBox.question(self, "Export", question) == QMessageBox.StandardButton.Yes
        ):
            self.app.exchange.export(out, kind, self.which.currentIndex() == 1, taken)

    def _show_report(self, lines: list[str]) -> None:
        self.report.setPlainText("\n".join(lines))
