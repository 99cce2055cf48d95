"""The commands that work on a project: export, import, names and mark."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from napari_retina.cli.batch import Coding, Out, Overwrite, finish
from napari_retina.cli.console import print_table, progress_bar, report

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


def names(
    project: ProjectPath,
    source: Annotated[
        str,
        typer.Argument(help="A pattern such as '{patient}/{visit}/{eye}_*', or a table by file."),
    ],
) -> None:
    """Tell a project the patient, visit and eye of its photographs, and print them."""
    from napari_retina.project.names import read_names, store_names
    from napari_retina.project.project import open_project
    from napari_retina.study.spellings import notes_on_spellings, spelled_alike

    opened = open_project(project)
    notes: list[str] = []
    count, photographs = store_names(opened, source, notes), opened.photographs()
    stored = read_names(opened)
    who = spelled_alike({name: stored.of(name) for name in photographs})
    print_table(("patient", "visit", "eye", "file"), [(*who[name], name) for name in who])
    for note in notes + notes_on_spellings(who.values()):
        report(f"Note: {note}")
    report(f"It fits {count} of {len(photographs)} photographs.")


def mark(
    project: ProjectPath,
    state: Annotated[Literal["done", "ungradable", "reopened"], typer.Argument()],
    files: Annotated[list[str], typer.Argument(help="Photographs, as the table names them.")],
    reason: Annotated[str, typer.Option(help="Why they are ungradable.")] = "",
    grader: Annotated[str, typer.Option(help="Who says so.")] = "",
) -> None:
    """Mark photographs done or ungradable, or take that back."""
    from napari_retina.project.project import open_project
    from napari_retina.project.verdicts import set_state

    opened = open_project(project)
    chosen = [_name_below(opened.images, file) for file in files]
    with progress_bar("Marking") as progress:
        outcome = set_state(opened, chosen, state, reason, grader, progress)
    _finish(outcome, state)


def _name_below(images: Path, file: str) -> str:
    """A photograph may also be given by its path, as a shell completes it."""
    path = Path(file).parent.resolve() / Path(file).name
    is_a_path = not (images / file).exists() or Path(file).is_absolute()
    return (
        path.relative_to(images) if is_a_path and images in path.parents else Path(file)
    ).as_posix()


def _finish(outcome: "Report", verb: str) -> None:
    finish(outcome, f"{len(outcome.done)} {verb}, {len(outcome.failed)} failed")
