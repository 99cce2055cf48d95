"""The commands that work on a project: export, import and compare."""

import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from napari_retina.cli.batch import Coding, Out, Overwrite, finish
from napari_retina.cli.console import progress_bar
from napari_retina.errors import RetinaError

if TYPE_CHECKING:
    from napari_retina.batch.report import Report

ProjectPath = Annotated[Path, typer.Argument(help="A project, or its folder of photographs.")]


def export(
    project: ProjectPath,
    out: Out,
    formats: Annotated[
        list[str] | None,
        typer.Option(
            "--format", help="rite (the default), index, masks, rrwnet, overlay or training."
        ),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Every image with labels, not only the done ones.")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Write a project's labels to OUT/<format>/, and OUT/manifest.csv."""
    from napari_retina.project.export import export_project
    from napari_retina.project.project import open_project

    with progress_bar("Exporting") as progress:
        opened = open_project(project, create=False)
        outcome = export_project(opened, out, formats or ["rite"], everything, overwrite, progress)
    _finish(outcome, "exported")


def import_(
    project: ProjectPath,
    labels: Annotated[Path, typer.Argument(help="Folder of label files.")],
    coding: Coding = None,
    overwrite: Overwrite = False,
) -> None:
    """Make label files the labels of the photographs that they pair with."""
    from napari_retina.project.importing import import_labels
    from napari_retina.project.project import open_project

    with progress_bar("Importing") as progress:
        opened = open_project(project)
        outcome = import_labels(opened, labels, coding, overwrite, progress)
    _finish(outcome, "imported")


def compare(
    project: ProjectPath,
    other: Annotated[Path, typer.Argument(help="Another grader's project or label folder.")],
    coding: Coding = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Show the agreement with a second reader on each image."""
    from napari_retina.project.project import open_project
    from napari_retina.project.second_reader import AGREEMENT, compare_readers, second_readings

    opened = open_project(project, create=False)
    with progress_bar("Comparing") as progress:
        readings = second_readings(opened, other, coding)
        agreement, outcome = compare_readers(opened, readings, progress)
    if not agreement and not outcome.failed:
        raise RetinaError("no image has labels from both readers")
    if as_json:
        by_file = {file: _nan_as_none(scores) for file, scores in agreement.items()}
        print(json.dumps(by_file))
    else:
        headings = [f"{name:12}" for name in AGREEMENT]
        print(*headings, "file")
        for file, scores in agreement.items():
            cells = [f"{value:<12.4f}" for value in scores.values()]
            print(*cells, file)
    _finish(outcome, "compared")


def _nan_as_none(scores: dict[str, float]) -> dict[str, float | None]:
    """Replace NaN, which JSON cannot hold."""
    return {name: None if math.isnan(value) else value for name, value in scores.items()}


def _finish(outcome: "Report", verb: str) -> None:
    finish(outcome, f"{len(outcome.done)} {verb}, {len(outcome.failed)} failed")
