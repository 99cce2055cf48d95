"""Where patients, visits and eyes come from, with a preview that follows the typing."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from qtpy.QtGui import QShowEvent
from qtpy.QtWidgets import QComboBox, QSizePolicy

from napari_retina.errors import RetinaError
from napari_retina.gui.study.live_table import LiveTable
from napari_retina.gui.study.table_view import TableView
from napari_retina.gui.workspace import widgets
from napari_retina.gui.workspace.dialogs import TABLE_FILTER, ask_for_file
from napari_retina.io.who import EXAMPLE, EYE_WORDS, Who
from napari_retina.project.names import change_names, read_names, store_names
from napari_retina.study.spellings import notes_on_spellings, spelled_alike

EXAMPLES = (EXAMPLE, "{patient}_{eye}_*", "{patient}_{visit}_{eye}*", "{visit}/{patient}_{eye}*")
HELP = (
    "Write a path with {patient}, {visit} and {eye} where those stand, and * for anything else. "
    f"An eye is {EYE_WORDS}."
)
COLUMNS = (*Who._fields, "file")


class NamesPage(widgets.Page):
    def __init__(self, live: LiveTable) -> None:
        super().__init__()
        self.live, self.workspace = live, live.workspace
        self.task = self.workspace.new_task(for_the_photograph=False)
        self.pattern = widgets.line(f"Such as {EXAMPLE}")
        examples = QComboBox()
        examples.setLineEdit(self.pattern)
        examples.setFocusPolicy(self.pattern.focusPolicy())
        examples.setCompleter(None)
        examples.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        examples.addItems(EXAMPLES)
        examples.setCurrentIndex(-1)
        self.outcome, self.view = widgets.text(), TableView()
        button = partial(widgets.reporting_button, self.workspace)
        table_help = "With the column file, and any of patient, visit, eye and pixel_size_um."
        self.fill(
            widgets.row(
                examples,
                button("Use this pattern", self._use_pattern),
                button("From a table…", self._use_table, table_help),
                button("Forget", self._forget, "Forget the pattern and the table's names."),
            ),
            self.outcome,
            self.view,
            stretch=False,
        )
        self.pattern.textChanged.connect(self._preview)
        self.pattern.returnPressed.connect(self._on_enter)
        self.workspace.project_changed.connect(self._show_stored)
        self._show_stored()

    def showEvent(self, event: QShowEvent | None) -> None:
        super().showEvent(event)
        self._preview()

    def _show_stored(self) -> None:
        with self.workspace.reporting():
            self.pattern.setText(read_names(self.workspace.require_project()).pattern)
        self._preview()

    def _preview(self) -> None:
        """Those that the pattern does not fit come first, as they are what needs a look."""
        if not self.isVisible():
            return
        files, pattern = list(self.live.folder.rows), self.pattern.text().strip()
        try:
            stored = read_names(self.workspace.require_project())
            names = stored.model_copy(update={"pattern": pattern})
            read = list(spelled_alike({file: names.of(file) for file in files}).values())
            outcome = _described(read) if pattern or stored.by_file else HELP
            if stored.by_file:
                outcome += f" A table names {len(stored.by_file):,}, and comes first."
            if pattern != stored.pattern:
                outcome += " This is a preview: click Use this pattern."
            outcome += "".join(f"\nNote: {note}." for note in notes_on_spellings(read))
        except RetinaError as error:
            read, outcome = [Who()] * len(files), f"{str(error).capitalize()}."
        self.outcome.setText(outcome)
        lines = [(*who, file) for who, file in zip(read, files, strict=True)]
        order = np.argsort([any(who) for who in read], kind="stable")
        self.view.show_rows(pd.DataFrame(lines, columns=COLUMNS, dtype=object), COLUMNS, order)
        for place in range(len(Who._fields)):
            self.view.setColumnWidth(place, 120)

    def _on_enter(self) -> None:
        with self.workspace.reporting():
            self._use_pattern()

    def _use_pattern(self) -> None:
        pattern = self.pattern.text().strip()
        if not pattern:
            raise RetinaError(HELP)
        self._store("The pattern", pattern)

    def _use_table(self) -> None:
        path = ask_for_file(self.workspace, "Patients, visits and eyes", TABLE_FILTER)
        if path:
            self._store("The table", path)

    def _store(self, what: str, names: str | Path) -> None:
        notes: list[str] = []

        def announce(count: int) -> None:
            lines = [f"{what} names {count:,} of {len(self.live.folder.rows):,} photographs."]
            self._on_set("\n".join(lines + [f"Note: {note}." for note in notes]))

        project = self.workspace.require_project()
        self.task.start(partial(store_names, project, names, notes), announce)

    def _forget(self) -> None:
        change_names(self.workspace.require_project(), pattern="", by_file={})
        self._on_set("The names are forgotten. Any pixel sizes stay.")

    def _on_set(self, message: str) -> None:
        self._show_stored()
        self.workspace.take_up_settings()  # A table may have brought pixel sizes.
        self.live.take_up_names()
        self.workspace.say(message)


def _described(read: list[Who]) -> str:
    patients = {who.patient for who in read} - {""}
    visits = {who.visit for who in read} - {""}
    eyes = {(who.patient, who.eye) for who in read if who.patient and who.eye}
    return (
        f"{sum(map(any, read)):,} of {len(read):,} photographs fit: {len(patients):,} patients, "
        f"{len(eyes):,} eyes, {len(visits):,} visits."
    )
