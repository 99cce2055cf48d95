from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from napari_retina.cli import batch
from napari_retina.errors import RetinaError

if TYPE_CHECKING:
    from napari_retina.analysis.inputs import Segmentation
    from napari_retina.batch.result_files import Made


def segment(
    inputs: batch.Inputs,
    out: batch.Out,
    model: batch.Models = None,
    best: batch.Flips = False,
    device: batch.Device = "auto",
    probabilities: Annotated[
        Path | None, typer.Option(help="Folder for 16-bit probability PNGs.", file_okay=False)
    ] = None,
    force: batch.Force = False,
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
    segmentation = Segmentation(models, best, device, checks=not force)
    make = partial(segmented_files, segmentation, with_probabilities=probabilities is not None)
    maker = FileMaker(make, "drawing", segmentation.key, overwrite)
    folders = [out, probabilities] if probabilities else [out]
    batch.write_each("Segmenting", maker, inputs, folders, Workers(threads, scheduler))


def segmented_files(
    segmentation: "Segmentation", photograph: Path, with_probabilities: bool
) -> "Made":
    """Encode the model's own labels, whatever a project holds, and perhaps its probabilities."""
    from napari_retina.analysis.analysis import Analysis
    from napari_retina.analysis.inputs import Photograph
    from napari_retina.batch.result_files import Made
    from napari_retina.io.images import load_photograph
    from napari_retina.io.labels import encode_labels
    from napari_retina.io.probabilities import encode_probabilities
    from napari_retina.models.predict import predict

    pixels = load_photograph(photograph)
    analysis = Analysis(Photograph("", pixels.view))
    # The analysis would round the probabilities to 8 bits, and the files hold 16.
    found = predict(
        pixels,
        segmentation.models,
        segmentation.device,
        check=segmentation.checks,
        flips=segmentation.flips,
        field=analysis.result("field"),
    )
    files = [encode_labels(found.labels, "rite")]
    if with_probabilities:
        files.append(encode_probabilities({name: found.probability(name) for name in found.maps}))
    quality = analysis.result("quality")
    return Made(files, quality.grade, quality.cause)
