"""What the commands that go through many photographs share: options, and how they end."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from napari_retina.cli.console import progress_bar, report
from napari_retina.errors import RetinaError

if TYPE_CHECKING:
    from napari_retina.batch.report import Report
    from napari_retina.batch.result_files import FileMaker
    from napari_retina.batch.workers import Workers

Inputs = Annotated[list[Path], typer.Argument(help="Photographs, or folders of them.")]
Out = Annotated[Path, typer.Option(help="Folder for the results.", file_okay=False)]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace existing results.")]
Models = Annotated[
    list[str] | None,
    typer.Option(help="A shipped model's name or a model file. Several are averaged."),
]
Flips = Annotated[
    bool, typer.Option("--best", help="Average four mirror images: better, and slower.")
]
Force = Annotated[
    bool, typer.Option("--force", help="Go on with pictures that the checks refuse or reject.")
]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:N or mps.")]
Threads = Annotated[
    int | None,
    typer.Option("--workers", min=1, max=256, help="Photographs at once; by default one a core."),
]
Scheduler = Annotated[
    str | None, typer.Option(help="Address of a Dask scheduler whose workers see the same files.")
]
Names = Annotated[
    str | None,
    typer.Option(
        help="A pattern such as '{patient}/{visit}/{eye}_*', or a table of those by file."
    ),
]
PixelSize = Annotated[
    float | None, typer.Option(help="Micrometres, where neither table nor DICOM gives one.")
]
SizeFromDisc = Annotated[
    bool, typer.Option("--size-from-disc", help="Estimate an unknown pixel size from the disc.")
]
Widths = Annotated[
    Literal["photograph", "mask"], typer.Option(help="Where the vessels' widths are read.")
]
Settings = Annotated[list[str] | None, typer.Option("--set", help="A setting, as NAME=NUMBER.")]
Coding = Annotated[
    Literal["rite", "rrwnet", "index", "mask"] | None,
    typer.Option(help="Of the label files, if their pixels do not tell."),
]


def parse_settings(settings: list[str] | None) -> dict[str, float]:
    values = {}
    for setting in settings or []:
        name, _, number = setting.partition("=")
        try:
            values[name] = float(number)
        except ValueError as error:
            raise RetinaError("--set takes NAME=NUMBER") from error
    return values


def check_is_free(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise RetinaError(f"{path} exists; --overwrite replaces it")


def write_each(
    title: str,
    maker: "FileMaker",
    inputs: Sequence[Path],
    folders: Sequence[Path],
    workers: "Workers",
) -> None:
    from napari_retina.batch.result_files import write_result_files

    with progress_bar(title) as progress:
        outcome = write_result_files(maker, inputs, folders, workers, progress)
    name_empty_folders(inputs)
    summary = f"{len(outcome.done)} written to {folders[0]}, {len(outcome.failed)} failed"
    if outcome.kept:
        summary += f", {outcome.kept} kept"
    if outcome.unchecked:
        summary += " (--overwrite replaces those that we wrote)"
    if outcome.grades:
        counts = (f"{outcome.grades[grade]} {grade}" for grade in ("good", "usable", "reject"))
        summary += f". Quality: {', '.join(counts)}"
    finish(outcome, summary)


def name_empty_folders(inputs: Sequence[Path]) -> None:
    """Say which of several inputs gave nothing. A single one that gives nothing is an error."""
    from napari_retina.io.finding import PROJECT_FILE, find_photograph_names

    if len(inputs) > 1:
        for folder in filter(Path.is_dir, inputs):
            if not (folder / PROJECT_FILE).exists() and not find_photograph_names(folder):
                report(f"Skipped: {folder} holds no image files")


def finish(outcome: "Report", summary: str) -> None:
    for line in outcome.lines():
        report(line)
    report(summary)
    if outcome.failed:
        raise typer.Exit(1)
