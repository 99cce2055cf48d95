"""Commands that write one result for each photograph: their options and their guards."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from napari_retina.cli.console import for_each_file, report
from napari_retina.errors import RetinaError

Inputs = Annotated[list[Path], typer.Argument(help="Photographs, or folders of them.")]
Out = Annotated[Path, typer.Option(help="Folder for the results.", file_okay=False)]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace existing results.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:N or mps.")]
Settings = Annotated[list[str] | None, typer.Option("--set", help="A setting, as NAME=NUMBER.")]


def parse_settings(settings: list[str] | None) -> dict[str, float]:
    try:
        return {name: float(number) for name, number in (s.split("=") for s in settings or [])}
    except ValueError as error:
        raise RetinaError("--set takes NAME=NUMBER") from error


def write_results(
    title: str,
    inputs: Sequence[Path],
    folders: Sequence[Path],
    overwrite: bool,
    work: Callable[[Path, list[Path]], None],
) -> None:
    """Call `work` with each photograph and its result's path in each of the `folders`."""
    from napari_retina.io.finding import find_images
    from napari_retina.io.naming import name_inputs

    names = name_inputs(inputs, folders)
    empty = [given for given in inputs if given.is_dir() and not find_images(given)]
    if not names:
        raise RetinaError(f"there are no image files in {', '.join(map(str, inputs))}")
    originals = {_identity(path) for path in names if path.exists()}
    kept = []

    def guarded(path: Path) -> None:
        targets = [folder / names[path] for folder in folders]
        existing = [target for target in targets if target.exists()]
        for target in existing:
            if _identity(target) in originals:
                raise RetinaError(f"its result would overwrite the input {target}")
        if existing and not overwrite:
            kept.append(path)
            report(f"Kept: {existing[0]} exists")
        else:
            work(path, targets)

    failures = for_each_file(title, names, guarded)
    for folder in empty:
        report(f"Skipped: {folder} holds no image files")
    summary = f"{len(names) - len(kept) - failures} written to {folders[0]}, {failures} failed"
    report(summary + (f", {len(kept)} kept (--overwrite replaces them)" if kept else ""))
    if failures:
        raise typer.Exit(1)


def _identity(path: Path) -> tuple[int, int]:
    """The same for every name of a file: links, and other letter case."""
    status = path.stat()
    return status.st_dev, status.st_ino
