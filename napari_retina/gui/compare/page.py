"""The tab with one row for each model: its layer on this photograph, and its scores."""

import html
import math

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QTreeWidgetItem

from napari_retina.errors import RetinaError
from napari_retina.gui.compare.comparer import Comparer
from napari_retina.gui.workspace import widgets
from napari_retina.gui.workspace.dialogs import ask_for_destination
from napari_retina.gui.workspace.palettes import MISTAKES
from napari_retina.inspection.mistakes import FALSE, MISSED, WRONG_TYPE
from napari_retina.io.table_writing import write_table

OWN_LABELS = "Your labels"
# Each score in the table has a heading and a meaning.
COLUMNS = {
    "av_dice": ("Overlap", "of its arteries and veins with yours (Dice)."),
    "av_accuracy": ("Types", "how often it agrees with you on artery or vein."),
    "tree_length": ("Length", "how much of your arteries and veins it finds."),
    "vessel_dice": ("Any", "the overlap of all vessels, whatever their type."),
}
DIFFERENCES = {MISSED: "only yours", FALSE: "only the model's", WRONG_TYPE: "other type"}
MOST_FAILURES_SHOWN = 5
TICKS = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


class ComparePage(widgets.Page):
    def __init__(self, comparer: Comparer) -> None:
        super().__init__()
        self.comparer, self.layers = comparer, comparer.layers
        self.workspace = workspace = comparer.workspace
        self._titles: list[str | None] = []  # There is one for each row. None is the user's labels.

        self.table = widgets.table("Model", *(heading for heading, _ in COLUMNS.values()))
        widgets.share_width(self.table)
        # napari's theme leaves an empty tick box invisible.
        self.table.setStyleSheet("QTreeView::indicator:unchecked { border: 1px solid gray }")
        self.table.itemClicked.connect(self._on_clicked)

        make = widgets.reporting_button(
            workspace, "Show on this photograph", comparer.make_layers, "A layer for each model."
        )
        self.clear = widgets.reporting_button(workspace, "Remove layers", self.layers.clear)
        differences = widgets.check_box("Only where it differs from your labels", False)
        differences.toggled.connect(self.layers.show_differences)
        swatches = [widgets.legend(MISTAKES[kind], words) for kind, words in DIFFERENCES.items()]
        self.legend = widgets.row(*swatches)

        self.only_unseen = widgets.check_box("Only images that none was fine-tuned on", False)
        score = widgets.reporting_button(workspace, "Score on the done images", self._score)
        self.save = widgets.reporting_button(
            workspace, "Save table…", self._save, "Every score, for each model and image."
        )
        self.notes = widgets.text()
        self.fill(
            widgets.text("Tick the models to compare. Click a name to see its labels."),
            self.table,
            widgets.row(make, self.clear),
            widgets.TaskProgress(self.layers.task, self.layers.task.cancel),
            differences,
            self.legend,
            widgets.row(score, self.save),
            widgets.TaskProgress(comparer.task, comparer.task.cancel),
            self.only_unseen,
            self.notes,
        )
        differences.toggled.connect(self._follow_layers)
        self.layers.changed.connect(self._follow_layers)
        comparer.changed.connect(self._refresh)
        comparer.models.listed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        comparison = self.comparer.comparison
        means = comparison.means if comparison else {}
        titles = list(self.comparer.models.titles().values())
        self._titles = [None, *titles]
        widgets.fill_table(self.table, [[OWN_LABELS]])
        for title in titles:
            scores = [means[title][name] for name in COLUMNS] if title in means else []
            cells = ["–" if math.isnan(value) else f"{value:.1%}" for value in scores]
            row = QTreeWidgetItem([title, *cells])
            row.setCheckState(0, TICKS[title not in self.comparer.unticked])
            row.setToolTip(0, f"<p>{html.escape(title)}</p>")
            self.table.addTopLevelItem(row)
        self.notes.setText("\n".join(self._notes()))
        self.save.setEnabled(comparison is not None and not self.comparer.is_outdated)
        self._follow_layers()

    def _notes(self) -> list[str]:
        comparison = self.comparer.comparison
        if comparison is None:
            return []
        count, failed = len(comparison.report.done), comparison.report.failed
        notes = [f"Scored on {count} done {'image' if count == 1 else 'images'}."]
        if self.comparer.is_outdated:
            notes.insert(0, "Out of date: the done images have changed. Score again.")
        if failed:
            notes.append(f"{len(failed)} could not be scored.")
            notes += comparison.report.lines()[:MOST_FAILURES_SHOWN]
        meanings = [f"{heading}: {meaning}" for heading, meaning in COLUMNS.values()]
        return [*notes, *comparison.cautions, "", *meanings]

    def _follow_layers(self) -> None:
        shown = self.layers.shown
        row = self._titles.index(shown) if shown in self._titles else 0
        self.table.setCurrentItem(self.table.topLevelItem(row))
        self.clear.setEnabled(bool(self.layers.labels))
        self.legend.setVisible(self.layers.shows_differences)

    def _on_clicked(self, row: QTreeWidgetItem) -> None:
        title, unticked = self._titles[self.table.indexOfTopLevelItem(row)], self.comparer.unticked
        if title is not None and row.checkState(0) != TICKS[title not in unticked]:
            unticked ^= {title}  # The click was on the tick box.
            self._follow_layers()
        else:
            with self.workspace.reporting():
                self.comparer.look_at(title)

    def _score(self) -> None:
        self.comparer.score(self.only_unseen.isChecked())

    def _save(self) -> None:
        comparison = self.comparer.comparison
        if comparison is None:
            raise RetinaError("Score the models first.")
        path = ask_for_destination(self.workspace, "Save the scores", "models.csv")
        if path:
            rows = [
                {"model": title, "file": name, **scores}
                for title, by_name in comparison.by_photograph.items()
                for name, scores in by_name.items()
            ]
            write_table(path, list(rows[0]), rows)
            self.workspace.say(f"Saved {path.name}.")
