"""The tab that sets a job up."""

from pathlib import Path

from magicgui.widgets import Container, create_widget
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QDoubleSpinBox, QFormLayout, QMessageBox, QWidget

from napari_retina.errors import RetinaError
from napari_retina.gui.train.trainer import Request, Trainer
from napari_retina.gui.workspace import widgets
from napari_retina.gui.workspace.settings import DEVICES
from napari_retina.jobs.fine_tuning import ADVANCED, DEFAULT_MINUTES, default_settings
from napari_retina.project.splits import ONE_IN

FROM_PROJECT = "the project's done images"
FROM_FOLDERS = "folders of images and labels"
SOURCES = (FROM_PROJECT, FROM_FOLDERS)
MOST_FAULTS_SHOWN = 12  # The rest are under the dialog's details.
DECIMALS_AND_STEP = {
    "crop": (0, 1.0),
    "batch": (0, 1.0),
    "seed": (0, 1.0),
    "steps": (0, 50.0),
    "learning_rate": (5, 1e-4),
    "weight_decay": (5, 1e-4),
    "minutes": (2, 1.0),
}


def _number_box(name: str, tooltip: str) -> QDoubleSpinBox:
    decimals, step = DECIMALS_AND_STEP.get(name, (2, 0.1))
    box = QDoubleSpinBox()
    box.setObjectName(name)
    box.setDecimals(decimals)
    box.setRange(0, 100_000)
    box.setSingleStep(step)
    box.setToolTip(tooltip)
    return box


def _form(rows: dict[str, QWidget]) -> QWidget:
    holder = QWidget()
    layout = QFormLayout(holder)
    layout.setContentsMargins(0, 0, 0, 0)
    for title, widget in rows.items():
        layout.addRow(title, widget)
    return holder


class SetupPage(widgets.Page):
    def __init__(self, trainer: Trainer) -> None:
        super().__init__()
        self.trainer = trainer
        self.workspace = trainer.workspace
        self.models = trainer.models

        self.source = widgets.combo_box("source")
        self.model = widgets.combo_box("start")
        self.device = widgets.combo_box("on")
        self.source.addItems(SOURCES)
        self.device.addItems(DEVICES)
        self.folders = Container(
            widgets=[
                create_widget(annotation=Path, name=name, options={"mode": "d"})
                for name in ("images", "labels")
            ]
        )
        self.folders.native.hide()
        self.source.currentIndexChanged.connect(self._show_folders)
        self.supply = widgets.text()
        trainer.supply_changed.connect(self._show_done_count)
        self._show_done_count()
        self.scratch = widgets.check_box("From scratch: its design, not its weights", False)
        self.minutes = _number_box("minutes", "Time for learning. A slow computer may take longer.")
        self.minutes.setValue(DEFAULT_MINUTES)

        self.advanced = {
            name: _number_box(name, meaning) for name, (_, meaning) in ADVANCED.items()
        }
        advanced_form = _form({name.replace("_", " "): box for name, box in self.advanced.items()})
        advanced_form.hide()
        show_advanced = widgets.check_box("Advanced", False)
        show_advanced.toggled.connect(advanced_form.setVisible)
        self.start = widgets.button("Start")
        self.start.clicked.connect(self._start)

        self.fill(
            _form({"Learn from": self.source}),
            self.folders.native,
            self.supply,
            _form({"Start from": self.model, "Minutes": self.minutes, "Device": self.device}),
            self.scratch,
            self.start,
            widgets.TaskProgress(trainer.task, trainer.task.cancel),
            show_advanced,
            advanced_form,
        )
        self._last_in_use = ""
        self.model.activated.connect(self._show_defaults)
        self.scratch.toggled.connect(self._show_defaults)
        self.models.listed.connect(self._list_models)
        self._list_models()

    @property
    def _learns_from_folders(self) -> bool:
        return self.source.currentText() == FROM_FOLDERS

    def _show_folders(self) -> None:
        self.folders.native.setVisible(self._learns_from_folders)
        self.supply.setVisible(not self._learns_from_folders)

    def _show_done_count(self) -> None:
        done = self.trainer.done_count
        if not done:
            self.supply.setText("No image is done yet. Open a folder, correct a few and press W.")
        elif done < ONE_IN:
            self.supply.setText(
                f"{done} done. It takes {ONE_IN} to tell whether the result is better."
            )
        else:
            self.supply.setText(f"{done} done. One in {ONE_IN} is set aside to judge the result.")

    def _list_models(self) -> None:
        """List the models, and keep the choice unless another model has come into use."""
        chosen_before = self.model.currentData()
        in_use = self.models.in_use
        chosen = chosen_before if in_use == self._last_in_use else in_use
        widgets.list_choices(self.model, self.models.titles(), chosen)
        self._last_in_use = in_use
        if self.model.currentData() != chosen_before:
            self._show_defaults()

    def _show_defaults(self) -> None:
        with self.workspace.reporting():
            defaults = default_settings(self.model.currentData(), self.scratch.isChecked())
            for name, value in defaults.items():
                self.advanced[name].setValue(value)

    def _start(self) -> None:
        chosen = self.folders.asdict()
        folders = (chosen["images"], chosen["labels"])
        with self.workspace.reporting():
            if self._learns_from_folders and Path() in folders:  # An empty field gives Path().
                raise RetinaError("Choose both folders first.")
            request = Request(
                folders=folders if self._learns_from_folders else None,
                model=self.model.currentData(),
                scratch=self.scratch.isChecked(),
                minutes=self.minutes.value(),
                device=self.device.currentText(),
                advanced={name: box.value() for name, box in self.advanced.items()},
            )
            self.trainer.start(request, self._confirm)

    def _confirm(self, question: str, faults: list[str]) -> bool:
        buttons = QMessageBox.StandardButton
        box = QMessageBox(self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText("\n".join([question, *faults[:MOST_FAULTS_SHOWN]]))
        if len(faults) > MOST_FAULTS_SHOWN:
            box.setDetailedText("\n".join(faults))
        box.setStandardButtons(buttons.Yes | buttons.No)
        return box.exec() == buttons.Yes
