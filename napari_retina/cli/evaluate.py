import json
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from napari_retina.cli.console import for_each_file, report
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
    results = []

    def work(path: Path) -> None:
        arrays = {}
        for argument, (folder, partners, read) in companions.items():
            if path not in partners:
                raise RetinaError(f"it has no partner in {folder}")
            with naming(partners[path]):
                arrays[argument] = read(partners[path])
        results.append(score(read_labels(path), centrelines=True, **arrays))

    failures = for_each_file("Scoring", dict(pairing.pairs), work)
    if not results:
        raise RetinaError("no pair could be scored")
    means = {key: None if math.isnan(v) else v for key, v in mean_scores(results).items()}
    if as_json:
        counts = {"images": len(results), "failed": failures}
        print(json.dumps(means | counts | {"unpaired": list(map(str, pairing.unpaired))}))
    else:
        print(f"{'images':20}{len(results)}")
        print(*(f"{key:20}{v:.4f}" for key, v in means.items() if v is not None), sep="\n")
    if failures:
        raise typer.Exit(1)
