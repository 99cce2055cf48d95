"""Score a model on the test folders of the public data sets."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer

import napari_retina as retina
from napari_retina.io.pairing import pair_folders
from napari_retina.vessels.classes import ARTERY, UNKNOWN, VEIN, structure_mask
from napari_retina.vessels.scores import mean_scores

TYPED_SETS = {"DRIVE": "av", "HRF": "av", "LES-AV": "av"}
VESSEL_SETS = {"DRIVE": "vessels", "STARE": "vessels", "CHASE_DB1": "vessels"}
TYPE_SCORES = (
    *("av_dice", "av_accuracy", "av_cldice", "vessel_dice", "vessel_specificity"),
    *("all_f1", "all_acc", "line_f1", "line_acc", "branches", "tree_length", "vessel_rate"),
)
VESSEL_SCORES = (
    *("vessel_accuracy", "vessel_sensitivity", "vessel_specificity"),
    *("vessel_auc", "vessel_f1", "vessel_mcc", "fov_auc"),
)
PATCH = (512, 512)


def as_one_patch(photograph, reference, model):
    """Resize as AVTopoNet's paper does for LES-AV, and give a field that keeps that size."""

    def resized(image):
        return cv2.resize(image, PATCH, interpolation=cv2.INTER_LINEAR)

    artery, vein, vessel = (
        resized(structure_mask(reference, name).astype(np.float32)) > 0.5
        for name in ("artery", "vein", "vessel")
    )
    labels = np.uint8(ARTERY * artery + VEIN * vein)
    labels[vessel & (labels == 0)] = UNKNOWN
    photograph = resized(photograph)
    field = replace(retina.find_field_of_view(photograph), diameter=model.card.design.diameter)
    return photograph, labels, field


def main(
    data: Path,
    model: str = "compact",
    sets: Annotated[list[str] | None, typer.Option("--set")] = None,
    stride: Annotated[int | None, typer.Option(help="Of the sliding window.")] = None,
    best: Annotated[bool, typer.Option(help="Average four mirror images.")] = False,
    first: Annotated[int | None, typer.Option(help="Only so many images of each set.")] = None,
    one_patch: Annotated[bool, typer.Option(help="Resize to 512×512 first.")] = False,
):
    loaded = retina.load_model(model)
    if stride:
        design = loaded.card.design.model_copy(update={"stride": stride})
        loaded = replace(loaded, card=loaded.card.model_copy(update={"design": design}))
    typed = "artery" in loaded.card.design.classes
    folders, names = (TYPED_SETS, TYPE_SCORES) if typed else (VESSEL_SETS, VESSEL_SCORES)

    for name in sets or folders:
        test = data / name / "test"
        observers = [folders[name], f"{folders[name]}_2nd"]
        references = {
            observer: dict(pair_folders(test / "images", test / observer).pairs)
            for observer in observers
            if (test / observer).exists()
        }
        results = {observer: [] for observer in references}
        for image in list(references[folders[name]])[:first]:
            photograph, field, prediction = retina.load_photograph(image), None, None
            for observer, files in references.items():
                shown, reference = photograph, retina.read_labels(files[image])
                if one_patch:
                    shown, reference, field = as_one_patch(photograph, reference, loaded)
                if prediction is None:
                    started = time.perf_counter()
                    prediction = retina.predict(shown, loaded, flips=best, field=field)
                    taken = {"seconds": time.perf_counter() - started}
                extras = () if typed else (prediction.frame.field.mask(), prediction.probability())
                results[observer].append(
                    retina.score(prediction.labels, reference, *extras) | taken
                )
        for observer, scores in results.items():
            means = mean_scores(scores)
            shown = (f"{key} {means[key]:.4f}" for key in (*names, "seconds"))
            print(name, observer, *shown, sep="  ", flush=True)


if __name__ == "__main__":
    typer.run(main)
