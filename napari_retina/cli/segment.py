from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from napari_retina.cli import batch
from napari_retina.errors import RetinaError

if TYPE_CHECKING:
    from napari_retina.analysis.inputs import Segmentation


def segment(
    inputs: batch.Inputs,
    out: batch.Out,
    model: batch.Models = None,
    best: batch.Flips = False,
    device: batch.Device = "auto",
    probabilities: Annotated[
        Path | None, typer.Option(help="Folder for 16-bit probability PNGs.", file_okay=False)
    ] = None,
    overwrite: batch.Overwrite = False,
    threads: batch.Threads = None,
    scheduler: batch.Scheduler = None,
) -> None:
    """Segment photographs and write OUT/<stem>.png in RITE colours. The same command resumes."""
    from napari_retina.analysis.inputs import Segmentation, checked_models
    from napari_retina.batch.result_files import FileMaker
    from napari_retina.batch.workers import Workers

    if probabilities and probabilities.resolve() == out.resolve():
        raise RetinaError("--probabilities needs another folder than --out")
    models = checked_models(model or Segmentation.models, None if scheduler else device)
    segmentation = Segmentation(models, best, device)
    make = partial(segmented_files, segmentation, with_probabilities=probabilities is not None)
    maker = FileMaker(make, "drawing", segmentation.key, overwrite)
    folders = [out, probabilities] if probabilities else [out]
    batch.write_each("Segmenting", maker, inputs, folders, Workers(threads, scheduler))


def segmented_files(
    segmentation: "Segmentation", photograph: Path, with_probabilities: bool
) -> list[bytes]:
    """Encode the model's own labels, whatever a project holds, and perhaps its probabilities."""
    from napari_retina.io.labels import encode_labels
    from napari_retina.io.probabilities import encode_probabilities
    from napari_retina.models.predict import predict

    found = predict(photograph, segmentation.models, segmentation.device, flips=segmentation.flips)
    files = [encode_labels(found.labels, "rite")]
    if with_probabilities:
        files.append(encode_probabilities({name: found.probability(name) for name in found.maps}))
    return files
