from pathlib import Path
from typing import Annotated, Literal

import typer

from napari_retina.cli import batch
from napari_retina.cli.console import progress_bar
from napari_retina.errors import RetinaError


def measure(
    inputs: Annotated[list[Path], typer.Argument(help="Photographs, folders or projects.")],
    out: Annotated[Path, typer.Option(help="The table, a CSV file.", dir_okay=False)],
    labels: Annotated[
        Path | None, typer.Option(help="Folder of label files to use before any others.")
    ] = None,
    coding: batch.Coding = None,
    segments: Annotated[
        Path | None, typer.Option(help="A second table, with a row a segment.", dir_okay=False)
    ] = None,
    pixel_size: Annotated[
        float | None, typer.Option(help="Micrometres, where neither table nor DICOM gives one.")
    ] = None,
    pixel_sizes: Annotated[
        Path | None, typer.Option(help="A table with the columns file and pixel_size_um.")
    ] = None,
    size_from_disc: Annotated[
        bool,
        typer.Option("--size-from-disc", help="Estimate an unknown pixel size from the disc."),
    ] = False,
    widths: Annotated[
        Literal["photograph", "mask"], typer.Option(help="Where the vessels' widths are read.")
    ] = "photograph",
    force: batch.Force = False,
    model: batch.Models = None,
    best: batch.Flips = False,
    device: batch.Device = "auto",
    overwrite: batch.Overwrite = False,
    threads: batch.Threads = None,
    scheduler: batch.Scheduler = None,
) -> None:
    """Write a row of measures for each photograph, from its corrected labels if it has any."""
    from napari_retina.analysis.inputs import Segmentation, checked_models
    from napari_retina.batch.workers import Workers
    from napari_retina.io.pixel_sizes import check_pixel_size, read_pixel_sizes
    from napari_retina.project.results import Options
    from napari_retina.project.table import TableRequest, resume_folder, write_measures

    tables = [path for path in (out, segments) if path]
    for table in tables:
        if table.suffix.lower() != ".csv":
            raise RetinaError(f"{table} must end in .csv")
        if sum(table.resolve() == other.resolve() for other in (*tables, pixel_sizes) if other) > 1:
            raise RetinaError(f"{table} is named for two different tables")
        is_resuming = resume_folder(out).exists() and not out.exists()
        if table.exists() and not (overwrite or is_resuming):
            raise RetinaError(f"{table} exists; --overwrite replaces it")
    if pixel_size is not None:
        check_pixel_size(pixel_size)
    listed_sizes = read_pixel_sizes(pixel_sizes) if pixel_sizes else None
    models = checked_models(model or Segmentation.models, None if scheduler else device)
    options = Options(
        models if model else None,
        best,
        device,
        pixel_size,
        size_from_disc=size_from_disc,
        widths=widths,
        force=force,
    )
    request = TableRequest(inputs, out, options, segments, labels, coding, listed_sizes)
    with progress_bar("Measuring") as progress:
        outcome = write_measures(request, Workers(threads, scheduler), progress)
    batch.name_empty_folders(inputs)

    summary = f"{outcome.statuses.total()} rows in {out}: {outcome.summary()}"
    if outcome.kept:
        summary += f" {outcome.kept} were measured before."
    if outcome.failed:
        summary += " With --overwrite, a rerun tries only the failed ones."
    batch.finish(outcome, summary)
