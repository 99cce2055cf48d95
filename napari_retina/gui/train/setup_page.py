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

SOURCES = ("the project's done images", "folders of images and labels")
DECIMALS_AND_STEP = {
    **dict.fromkeys(("crop", "batch", "seed"), (0, 1.0)),
    **dict.fromkeys(("learning_rate", "weight_decay"), (5, 1e-4)),
    "minutes": (2, 1.0),
}


def _number(name: str, tooltip: str) -> QDoubleSpinBox:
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
        self.trainer, self.workspace, self.models = trainer, trainer.workspace, trainer.models
        self.source, self.model, self.device = map(widgets.combo_box, ("source", "start", "on"))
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
        trainer.supply_changed.connect(self._count_done)
        self._count_done()
        self.scratch = widgets.check_box("From scratch: its design, not its weights", False)
        self.minutes = _number("minutes", "Time for training steps.")
        self.minutes.setValue(DEFAULT_MINUTES)

        self.advanced = {name: _number(name, meaning) for name, (_, meaning) in ADVANCED.items()}
        advanced = _form({name.replace("_", " "): box for name, box in self.advanced.items()})
        advanced.hide()
        unfold = widgets.check_box("Advanced", False)
        unfold.toggled.connect(advanced.setVisible)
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
            unfold,
            advanced,
        )
        self._in_use = ""
        self.model.activated.connect(self._show_defaults)
        self.scratch.toggled.connect(self._show_defaults)
        self.models.listed.connect(self._list_models)
        self._list_models()

    def _show_folders(self) -> None:
        self.folders.native.setVisible(self.source.currentIndex() == 1)
        self.supply.setVisible(self.source.currentIndex() == 0)

    def _count_done(self) -> None:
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
        """The choice follows the model in use, and otherwise stays."""
        before, in_use = self.model.currentData(), self.models.in_use
        widgets.list_choices(
            self.model, self.models.titles(), before if in_use == self._in_use else in_use
        )
        self._in_use = in_use
        if self.model.currentData() != before:
            self._show_defaults()

    def _show_defaults(self) -> None:
        with self.workspace.reporting():
            for name, value in default_settings(
                self.model.currentData(), self.scratch.isChecked()
            ).items():
                self.advanced[name].setValue(value)

    def _start(self) -> None:
        chosen = self.folders.asdict()
        folders = (chosen["images"], chosen["labels"])
        with self.workspace.reporting():
            from_folders = self.source.currentIndex() == 1
            if from_folders and Path() in folders:
                raise RetinaError("Choose both folders first.")
            request = Request(
                folders if from_folders else None,
                self.model.currentData(),
                self.scratch.isChecked(),
                self.minutes.value(),
                self.device.currentText(),
                {name: box.value() for name, box in self.advanced.items()},
            )
            self.trainer.start(request, self._confirm)

    def _confirm(self, question: str, faults: list[str]) -> bool:
        buttons = QMessageBox.StandardButton
        box = QMessageBox(self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText("\n".join([question, *faults[:12]]))
        box.setDetailedText("\n".join(faults) if len(faults) > 12 else "")
        box.setStandardButtons(buttons.Yes | buttons.No)
        return box.exec() == buttons.Yes
