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
    sources: list[tuple[str, Path | None, Callable[[Path], Any]]] = [
        ("reference", reference, read_labels),
        ("field_of_view", fov, partial(read_labels, coding="mask")),
        ("vessel_probability", probabilities, read_vessel_probability),
    ]
    companions = {
        argument: (folder, dict(pair_folders(predictions, folder).pairs), read)
        for argument, folder, read in sources
        if folder
    }

    def score_file(path: Path) -> dict[str, float]:
        arrays = {}
        for argument, (folder, partners, read) in companions.items():
            if path not in partners:
                raise RetinaError(f"it has no partner in {folder}")
            with naming(partners[path]):
                arrays[argument] = read(partners[path])
        return score(read_labels(path), centrelines=True, **arrays)

    outcome, files = Report(), {str(path): path for path, _ in pairing.pairs}
    with progress_bar("Scoring") as progress:
        results = [scores for _, scores in run_each(score_file, files, outcome, progress)]
    for line in outcome.lines():
        report(line)
    failures = len(outcome.failed)
    if not results:
        raise RetinaError("no pair could be scored")
    means = {key: None if math.isnan(v) else v for key, v in mean_scores(results).items()}
    if as_json:
        counts = {"images": len(results), "failed": failures}
        print(json.dumps(means | counts | {"unpaired": list(map(str, pairing.unpaired))}))
    else:
        print(f"{'images':20}{len(results)}")
        for key, value in means.items():
            if value is not None:
                print(f"{key:20}{value:.4f}")
    if failures:
        raise typer.Exit(1)
