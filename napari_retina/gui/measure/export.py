"""The tables and the report, from the panel."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from napari_retina.analysis.analysis import Analysis
from napari_retina.analysis.row import SEGMENT_COLUMNS, segment_rows
from napari_retina.errors import RetinaError, naming
from napari_retina.gui.workspace.dialogs import ask_for_destination
from napari_retina.gui.workspace.workspace import Workspace
from napari_retina.io.dicom import has_burnt_in_text
from napari_retina.io.table_writing import TABLE_SUFFIXES, Sheet
from napari_retina.measures.report import write_report
from napari_retina.progress import Progress
from napari_retina.project.rows import PackedRow
from napari_retina.study.files import write_sheets
from napari_retina.study.measuring import (
    TableReport,
    TableRequest,
    write_measures,
    write_photographs,
)
from napari_retina.study.table import study_table


class MeasureExport:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.task = workspace.new_task(for_the_photograph=False)

    def table(self) -> None:
        """Export the whole folder's, unless the photograph on show is from none."""
        document = self.workspace.current
        if document and not document.lookup.project:
            self._export("measures.xlsx", _write_row)
            return
        path = self._ask(self.workspace.require_project().images / "measures.xlsx")
        if path:
            self.write_project_table(path)

    def write_project_table(self, path: Path) -> None:
        project = self.workspace.require_project()
        self.workspace.require_saved()
        options = replace(self.workspace.settings.options(), keeps_predictions=False, spare_cores=1)
        request = TableRequest([project.folder], path, options)

        def announce(report: TableReport) -> None:
            self.workspace.say("\n".join([f"{path.name}: {report.summary()}", *report.notes]))

        self.task.start(
            lambda progress: write_measures(request, options.workers(), progress), announce
        )

    def segments(self) -> None:
        self._export("segments.xlsx", _write_segments)

    def report(self) -> None:
        original = self.workspace.require_document().lookup.path
        self._export("report.html", partial(_write_report, original))

    def _export(self, ending: str, write: Callable[[Path, Analysis], None]) -> None:
        self.workspace.commit_typing()
        document = self.workspace.require_labels()
        layer_name = document.layers.image.name
        analysis = replace(document.analysis, name=document.analysis.name or layer_name)
        path = self._ask(f"{Path(layer_name).name}_{ending}")
        if path is None:
            return

        def run(_: Progress) -> None:
            with naming(f"Not exported to {path}"):
                write(path, analysis)

        self.task.start(run, lambda _: self.workspace.say(f"Exported {path.name}."))

    def _ask(self, name: str | Path) -> Path | None:
        if self.task.busy:
            raise RetinaError("Wait for the export under way, or cancel it.")
        others = TABLE_SUFFIXES if str(name).endswith(TABLE_SUFFIXES) else ()
        return ask_for_destination(self.workspace, "Export", name, others)


def _write_row(path: Path, analysis: Analysis) -> None:
    write_photographs(path, study_table({analysis.name: PackedRow.of(analysis.row)}, {}))


def _write_segments(path: Path, analysis: Analysis) -> None:
    write_sheets(path, [Sheet("Segments", SEGMENT_COLUMNS, segment_rows(analysis))])


def _write_report(original: Path | None, path: Path, analysis: Analysis) -> None:
    result, row = analysis.measurement, analysis.row
    facts = {
        "Labels": ", from ".join(filter(None, [row["labels"], row["labels_from"]])),
        "Grader": row["grader"] or "not named",
        "Model": row["model"],
        "Quality": ", as ".join(filter(None, [row["quality"], row["quality_cause"]])),
        "Eye": row["eye"] or "not known",
        "Centred on": row["centred_on"],
        "Widths from": row["widths_from"],
        "Pixel size from": row["pixel_size_from"],
        "Disc and fovea": row["landmarks"],
        "Places left out": row["left_out_count"],
    }
    # Only its file can say that the photograph must not be shown.
    photograph = (
        original if original and has_burnt_in_text(original) else analysis.photograph.pixels
    )
    write_report(path, photograph, analysis.labels, result, analysis.name, facts)
