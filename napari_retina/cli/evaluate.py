"""The command that scores label files against a reference."""

import json
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from napari_retina.cli.console import progress_bar, report
from napari_retina.errors import RetinaError, naming


def evaluate(
    predictions: Annotated[Path, typer.Argument(help="Folder of predicted label files.")],
    reference: Annotated[Path, typer.Argument(help="Folder of reference label files.")],
    fov: Annotated[
        Path | None, typer.Option(help="Folder of field-of-view masks, for the fov_* scores.")
    ] = None,
    probabilities: Annotated[
        Path | None, typer.Option(help="Folder of probability files, for AUC.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score label files against a reference, averaged over the images."""
    from napari_retina.batch.report import Report
    from napari_retina.batch.runner import run_each
    from napari_retina.io.labels import read_labels
    from napari_retina.io.pairing import pair_folders
    from napari_retina.io.probabilities import read_vessel_probability
    from napari_retina.vessels.scores import mean_scores, score

    pairing = pair_folders(predictions, reference)
    for path in pairing.unpaired:
        report(f"Not paired: {path}")
    # Each folder supplies one argument of `score`, and has its own way of being read.
    sources: list[tuple[str, Path | None, Callable[[Path], Any]]] = [
        ("reference", reference, read_labels),
        ("field_of_view", fov, partial(read_labels, coding="mask")),
        ("vessel_probability", probabilities, read_vessel_probability),
    ]
    partners_in = {}
    for _, folder, _ in sources:
        if folder is not None:
            partners_in[folder] = dict(pair_folders(predictions, folder).pairs)

    def score_file(path: Path) -> dict[str, float]:
        arrays = {}
        for argument, folder, read in sources:
            if folder is None:
                continue
            partner = partners_in[folder].get(path)
            if partner is None:
                raise RetinaError(f"it has no partner in {folder}")
            with naming(partner):
                arrays[argument] = read(partner)
        return score(read_labels(path), centrelines=True, **arrays)

    outcome = Report()
    files = {str(path): path for path, _ in pairing.pairs}
    with progress_bar("Scoring") as progress:
        results = [scores for _, scores in run_each(score_file, files, outcome, progress)]
    for line in outcome.lines():
        report(line)
    if not results:
        raise RetinaError("no pair could be scored")

    means = mean_scores(results)
    if as_json:
        summary: dict[str, object] = {
            name: None if math.isnan(mean) else mean for name, mean in means.items()
        }
        summary["images"] = len(results)
        summary["failed"] = len(outcome.failed)
        summary["unpaired"] = [str(path) for path in pairing.unpaired]
        print(json.dumps(summary))
    else:
        print(f"{'images':20}{len(results)}")
        for name, mean in means.items():
            if not math.isnan(mean):
                print(f"{name:20}{mean:.4f}")
    if outcome.failed:
        raise typer.Exit(1)
