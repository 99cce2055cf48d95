"""The commands that work on a whole study: check, grader, compare and report."""

import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from napari_retina.cli import batch
from napari_retina.cli.console import print_table, progress_bar, report
from napari_retina.cli.project import ProjectPath

if TYPE_CHECKING:
    from napari_retina.study.study import Study

SECOND_HELP = "A second grader's name or project, or a folder of label files."


def check(project: ProjectPath, names: batch.Names = None) -> None:
    """List the photographs to check first, and why."""
    from napari_retina.study.study import open_study

    with progress_bar("Measuring") as progress:
        study = open_study(project, names, progress=progress)
    flagged = study.check_first()
    lines = [(f"{row.check_score:.1f}", row.file, row.check) for row in flagged.itertuples()]
    print_table(("score", "file", "why"), lines)
    for note in study.notes():
        report(f"Note: {note}")
    report(f"{len(flagged)} of {len(study.photographs())} photographs are flagged.")


def grader(
    project: ProjectPath,
    name: Annotated[str, typer.Argument(help="The second grader's name.")],
    count: Annotated[
        int | None, typer.Option(min=1, help="How many photographs to draw; by default all.")
    ] = None,
) -> None:
    """Set up a second grader who is blind to the first, and print the folder for them to open."""
    from napari_retina.project.graders import add_grader
    from napari_retina.project.project import open_project

    print(add_grader(open_project(project), name, count).folder)


def compare(
    project: ProjectPath,
    other: Annotated[str, typer.Argument(help=SECOND_HELP)],
    coding: batch.Coding = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the labels' scores as one JSON object.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(help="A .csv or .xlsx file for the statistics.", dir_okay=False)
    ] = None,
    pairs: Annotated[
        Path | None, typer.Option(help="One for both graders' figures.", dir_okay=False)
    ] = None,
    overwrite: batch.Overwrite = False,
) -> None:
    """Show the agreement with a second grader, on each photograph and as ICC over them all."""
    from napari_retina.errors import RetinaError
    from napari_retina.io.table_writing import check_table_suffix
    from napari_retina.project.project import open_project
    from napari_retina.project.results import Options
    from napari_retina.project.second_reader import AGREEMENT
    from napari_retina.study.agreement import HEADINGS
    from napari_retina.study.study import study_of

    for table in filter(None, (out, pairs)):
        check_table_suffix(table)
        batch.check_is_free(table, overwrite)
    if out and pairs and out.resolve() == pairs.resolve():
        raise RetinaError(f"{out} is named for two different tables")
    study = study_of(open_project(project, create=False), Options())
    with progress_bar("Comparing") as progress:
        agreement = study.agreement(other, coding, progress)
    scores = agreement.pairs.set_index("file")[list(AGREEMENT)].to_dict("index")
    if as_json:
        print(json.dumps({file: _nan_as_none(row) for file, row in scores.items()}))
    else:
        lines = [(*(f"{one:.4f}" for one in row.values()), file) for file, row in scores.items()]
        print_table((*AGREEMENT, "file"), lines)
        print()
        print_table(HEADINGS, agreement.lines())
    outcome = agreement.report
    if out:
        outcome.notes += agreement.write(out)
    if pairs:
        outcome.notes += agreement.write_pairs(pairs)
    batch.finish(outcome, f"{len(outcome.done)} compared, {len(outcome.failed)} failed")


def study_report(
    project: ProjectPath,
    out: Annotated[Path, typer.Option(help="The report, an .html file.", dir_okay=False)],
    names: batch.Names = None,
    second: Annotated[str | None, typer.Option(help=SECOND_HELP)] = None,
    coding: batch.Coding = None,
    pages: Annotated[
        int, typer.Option(min=0, help="The most flagged photographs to give a page each.")
    ] = 500,
    pixel_size: batch.PixelSize = None,
    size_from_disc: batch.SizeFromDisc = False,
    widths: batch.Widths = "photograph",
    force: batch.Force = False,
    model: batch.Models = None,
    best: batch.Flips = False,
    device: batch.Device = "auto",
    overwrite: batch.Overwrite = False,
) -> None:
    """Write a study's report: what was left out, distributions, agreement, flags and methods."""
    from napari_retina.project.project import open_project
    from napari_retina.project.second_reader import second_annotations
    from napari_retina.study.report import check_report_suffix
    from napari_retina.study.study import open_study

    check_report_suffix(out)
    batch.check_is_free(out, overwrite)
    opened = open_project(project)
    if second:
        second_annotations(opened, second, coding)  # A wrong name is refused before the long work.
    with progress_bar("Measuring") as progress:
        settings = (model, best, device, pixel_size, size_from_disc, widths, force)
        study = open_study(opened, names, *settings, progress=progress)
    with progress_bar("Comparing") as progress:
        agreement = (
            study.agreement(second, coding, progress) if second else study.own_agreement(progress)
        )
    with progress_bar("Writing") as progress:
        study.write_report(out, agreement, pages, progress)
    _finish_report(study, out)


def _finish_report(study: "Study", out: Path) -> None:
    from napari_retina.batch.report import Report
    from napari_retina.study.measuring import TableReport

    table = study.photographs()
    failed = table[table["status"] == "failed"]
    outcome = Report(failed=dict(zip(failed["file"], failed["reasons"], strict=True)))
    outcome.notes = study.notes()
    batch.finish(
        outcome, f"{len(table)} photographs in {out}: {TableReport(table=table).summary()}"
    )


def _nan_as_none(scores: dict[str, float]) -> dict[str, float | None]:
    """Replace NaN, which JSON cannot hold."""
    return {name: None if math.isnan(value) else value for name, value in scores.items()}
