"""Who and what made the labels that count."""

from napari_retina.analysis.analysis import Analysis
from napari_retina.analysis.decisions import LabelSource


def label_source(analysis: Analysis) -> LabelSource:
    if analysis.decisions.label_source:
        return analysis.decisions.label_source
    segmentation = analysis.segmentation
    return LabelSource(origin="predicted", models=segmentation.model_ids, flips=segmentation.flips)


def provenance(analysis: Analysis) -> dict[str, str]:
    """Give the columns `labels`, `labels_from` and `model`."""
    source = label_source(analysis)
    model = " + ".join(f"{model.name} ({model.sha256[:4]})" for model in source.models)
    if source.flips:
        model += ", best quality"

    if source.is_edited:
        kind, maker = "corrected", source.editor
    elif source.origin != "predicted":
        kind, maker = source.origin, source.file
    elif analysis.decisions.verdict == "done":
        kind, maker = "approved", model
    else:
        kind, maker = "predicted", model
    return {"labels": kind, "labels_from": maker, "model": model}
