from pathlib import Path
from typing import Annotated

import typer

from napari_retina.cli.batch import Device, Inputs, Out, Overwrite, write_results
from napari_retina.errors import RetinaError


def segment(
    inputs: Inputs,
    out: Out,
    model: Annotated[
        list[str] | None,
        typer.Option(help="A shipped model's name or a model file. Several are averaged."),
    ] = None,
    device: Device = "auto",
    probabilities: Annotated[
        Path | None, typer.Option(help="Folder for 16-bit probability PNGs.", file_okay=False)
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Segment photographs and write OUT/<stem>.png in RITE colours."""
    from napari_retina.io.labels import write_labels
    from napari_retina.io.probabilities import write_probabilities
    from napari_retina.models.catalog import DEFAULT_MODEL
    from napari_retina.models.predict import predict, resolve_models

    if probabilities and probabilities.resolve() == out.resolve():
        raise RetinaError("--probabilities needs another folder than --out")
    models = resolve_models(model or DEFAULT_MODEL, device)

    def work(photograph: Path, targets: list[Path]) -> None:
        prediction = predict(photograph, models)
        if probabilities:
            maps = {name: prediction.probability(name) for name in prediction.maps}
            write_probabilities(targets[1], maps)
        write_labels(targets[0], prediction.labels)

    folders = [out, probabilities] if probabilities else [out]
    write_results("Segmenting", inputs, folders, overwrite, work)
