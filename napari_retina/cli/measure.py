from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from napari_retina.cli import batch
from napari_retina.cli.console import progress_bar
from napari_retina.errors import RetinaError


def measure(
    inputs: Annotated[list[Path], typer.Argument(help="Photographs, folders or projects.")],
    out: Annotated[
        Path | None, typer.Option(help="The table, a .csv or .xlsx file.", dir_okay=False)
    ] = None,
    names: batch.Names = None,
    eyes: Annotated[
        Path | None, typer.Option(help="A table with a row an eye and visit.", dir_okay=False)
    ] = None,
    labels: Annotated[
        Path | None, typer.Option(help="Folder of label files to use before any others.")
    ] = None,
    coding: batch.Coding = None,
    segments: Annotated[
        Path | None, typer.Option(help="A second table, with a row a segment.", dir_okay=False)
    ] = None,
    pixel_size: batch.PixelSize = None,
    pixel_sizes: Annotated[
        Path | None, typer.Option(help="A table with the columns file and pixel_size_um.")
    ] = None,
    size_from_disc: batch.SizeFromDisc = False,
    widths: batch.Widths = "photograph",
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
    from napari_retina.io.photograph_table import PhotographTable, read_pixel_sizes
    from napari_retina.io.pixel_sizes import check_pixel_size
    from napari_retina.io.table_writing import check_table_suffix
    from napari_retina.project.names import read_source
    from napari_retina.project.results import Options
    from napari_retina.study.measuring import TableRequest, write_measures

    main_table = out or eyes
    if main_table is None:
        raise typer.BadParameter("say where the table goes", param_hint="--out")
    source = read_source(names) if names else None
    names_table = Path(names) if names and isinstance(source, PhotographTable) else None
    request = TableRequest(inputs, out, Options(), segments, labels, coding, None, source, eyes)
    is_resuming = request.resume_folder.exists() and not main_table.exists()
    tables = [path for path in (out, segments, eyes) if path]
    all_tables = [path.resolve() for path in (*tables, pixel_sizes, names_table) if path]
    for table in tables:
        check_table_suffix(table)
        if all_tables.count(table.resolve()) > 1:
            raise RetinaError(f"{table} is named for two different tables")
        batch.check_is_free(table, overwrite or is_resuming)
    if pixel_size is not None:
        check_pixel_size(pixel_size)
    listed_sizes = source.sizes if isinstance(source, PhotographTable) else {}
    if pixel_sizes:
        listed_sizes = read_pixel_sizes(pixel_sizes)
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
    request = replace(request, options=options, listed_sizes=listed_sizes or None)
    with progress_bar("Measuring") as progress:
        outcome = write_measures(request, options.workers(threads, scheduler), progress)
    batch.name_empty_folders(inputs)

    written = [
        f"{len(outcome.table)} rows in {out}" if out else f"{len(outcome.table)} photographs"
    ]
    if eyes:
        written.append(f"{outcome.eye_count} eyes and visits in {eyes}")
    summary = f"{', '.join(written)}: {outcome.summary()}"
    if outcome.kept:
        summary += f" {outcome.kept} were measured before."
    if outcome.failed:
        summary += " With --overwrite, a rerun tries only the failed ones."
    batch.finish(outcome, summary)
