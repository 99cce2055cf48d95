"""The ways out when the stored work on a photograph is damaged, in conflict, or for another."""

from datetime import datetime
from functools import partial

from qtpy.QtWidgets import QVBoxLayout, QWidget

from napari_retina.analysis.decisions import Annotation
from napari_retina.errors import RetinaError
from napari_retina.gui.workspace import widgets
from napari_retina.gui.workspace.workspace import Workspace
from napari_retina.project.entry import read_annotation
from napari_retina.project.lookup import Lookup


def keep_what_is_on_show(workspace: Workspace) -> None:
    document = workspace.require_document()
    others = document.lookup.condition == "conflict"
    document.settle()
    kept = " The other labels are in the project's folder, under replaced." if others else ""
    workspace.say(f"These labels count from now on.{kept}")


def show_the_next_version(workspace: Workspace) -> None:
    workspace.reload(workspace.require_document().lookup.version + 1)


def take_the_earlier_labels(workspace: Workspace) -> None:
    """This is for a photograph that was only saved again, or brightened."""
    document = workspace.require_document()
    place = document.lookup.place
    entry = place.earlier_photograph()
    if entry is None:
        raise RetinaError("The earlier labels are no longer there.")
    earlier, damage = read_annotation(place.catalogue.folder, entry)
    if damage:
        raise RetinaError(damage)
    if earlier.labels and earlier.labels.array.shape != document.labels.shape:
        raise RetinaError("The photograph has changed size, so the earlier labels do not fit.")

    def take(_: Annotation) -> Annotation:
        return earlier.reopened() if earlier.decisions.verdict == "done" else earlier

    document.decide(take)
    workspace.show_labels()
    workspace.say("Check that they fit the photograph. Ctrl+Z takes them off again.")


class VersionNotice(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.text = widgets.text()
        self.text.setStyleSheet(widgets.ERROR_STYLE)
        self.keep, self.other, self.earlier = (
            widgets.reporting_button(workspace, title, partial(run, workspace))
            for title, run in [
                ("Keep these labels", keep_what_is_on_show),
                ("Show the other version", show_the_next_version),
                ("Use the earlier labels", take_the_earlier_labels),
            ]
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.text)
        layout.addWidget(widgets.row(self.keep, self.other, self.earlier))
        workspace.switched.connect(self.refresh)
        workspace.changed.connect(self.refresh)
        self.hide()

    def refresh(self) -> None:
        lookup = self.workspace.current.lookup if self.workspace.current else None
        if lookup is None or not lookup.problem:
            self.hide()
            return
        self.text.setText(_explained(lookup))
        self.other.setVisible(len(lookup.match.versions) > 1)
        self.earlier.setVisible(lookup.condition == "changed")
        self.show()


def _explained(lookup: Lookup) -> str:
    # The project's own path would fill the panel.
    problem = lookup.problem.replace(f"{lookup.place.catalogue.folder}/", "")
    sentence = f"{problem[0].upper()}{problem[1:]}."
    if len(lookup.match.versions) < 2:
        return f"{sentence} It has no measures until you choose."
    entry = lookup.match.versions[lookup.version]
    facts = [entry.decisions.state(is_segmented=True), f"edits: {entry.decisions.edits}"]
    if entry.decisions.grader:
        facts.append(f"by {entry.decisions.grader}")
    if entry.saved:
        facts.append(f"saved {datetime.fromisoformat(entry.saved).astimezone():%d %b %H:%M}")
    return f"{sentence} On show is number {lookup.version + 1}: {', '.join(facts)}."
