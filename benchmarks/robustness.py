"""What faults of the photograph cost in av_dice, and how well the probabilities are calibrated."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer

import napari_retina as retina
from benchmarks import damage
from napari_retina.imaging.resample import resize, zoomed
from napari_retina.io.pairing import pair_folders

BLUR = 0.0015  # sigma, as a share of the field's diameter: 0.8 px on DRIVE, 4.9 px on HRF

HAZE = 0.6  # share of the light that is scattered


def faults(photograph, model):
    """For each fault, a function that gives labels on the original's grid."""
    size = photograph.shape[1::-1]
    field = retina.find_field_of_view(photograph)
    half = resize(photograph, zoomed(photograph.shape, 0.5))

    def segment(image):
        return retina.predict(image, model, check=False).labels

    def gained(*gains):
        return segment(cv2.multiply(photograph, (*gains, 0)))

    def turned(degrees):
        side = int(np.hypot(*size))
        matrix = cv2.getRotationMatrix2D((size[0] // 2, size[1] // 2), degrees, 1)
        matrix[:, 2] += (side - np.array(size)) // 2
        labels = segment(cv2.warpAffine(photograph, matrix, (side, side), flags=cv2.INTER_CUBIC))
        return cv2.warpAffine(labels, matrix, size, flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)

    return {
        "blur": lambda: segment(cv2.GaussianBlur(photograph, (0, 0), BLUR * field.diameter)),
        "JPEG 40": lambda: segment(damage.jpeg(photograph, field, 40)),
        "haze": lambda: segment(damage.haze(photograph, field, HAZE)),
        "8% brightness": lambda: gained(0.08, 0.08, 0.08),
        "8% with noise": lambda: segment(damage.exposure(photograph, field, 0.08)),
        "half exposure": lambda: gained(0.5, 0.5, 0.5),
        "double exposure": lambda: gained(2, 2, 2),
        "warm cast": lambda: gained(1.2, 1, 0.7),
        "cold cast": lambda: gained(0.8, 1, 1.3),
        "half resolution": lambda: cv2.resize(
            segment(half), size, interpolation=cv2.INTER_NEAREST_EXACT
        ),
        # This scores the model alone, without the coarser grid of its labels.
        "half, enlarged again": lambda: segment(
            resize(half, photograph.shape[:2], cv2.INTER_CUBIC)
        ),
        "turned 37°": lambda: turned(37),
        "turned 90°": lambda: turned(90),
    }


def calibration(prediction, reference):
    """For vessel and for type: (count, sum of probability, sum of truth) in ten bins."""
    vessel, artery, vein = (prediction.probability(s) for s in ("vessel", "artery", "vein"))
    typed = (prediction.labels > 0) & np.isin(reference, (retina.ARTERY, retina.VEIN))
    doubtful = vessel > 0.05
    for name, chance, truth in (
        ("vessel", vessel[doubtful], reference[doubtful] > 0),
        ("type", artery[typed] / (artery + vein)[typed], reference[typed] == retina.ARTERY),
    ):
        bins = np.minimum(10 * chance, 9).astype(int)
        yield name, np.array([np.bincount(bins, weight, 10) for weight in (None, chance, truth)])


def main(
    data: Path,
    model: str = "compact",
    every: int = 1,
    only: Annotated[list[str] | None, typer.Option("--fault", help="Only this one.")] = None,
):
    for name in ("DRIVE", "HRF", "LES-AV"):
        dice, bins = defaultdict(list), defaultdict(int)
        pairs = pair_folders(data / name / "test/images", data / name / "test/av").pairs
        for image, file in pairs[::every]:
            photograph, reference = retina.load_photograph(image), retina.read_labels(file)
            prediction = retina.predict(photograph, model)
            makers = faults(photograph, model)
            faulty = {fault: makers[fault]() for fault in only or makers}
            for fault, labels in ({"clean": prediction.labels} | faulty).items():
                dice[fault].append(retina.score(labels, reference, centrelines=False)["av_dice"])
            for output, counts in calibration(prediction, reference):
                bins[output] += counts
        clean = np.mean(dice.pop("clean"))
        print(f"{name} {clean:.3f}:", *(f"{k} {np.mean(v) - clean:+.3f};" for k, v in dice.items()))
        errors = (f"{k} {abs(b[1] - b[2]).sum() / b[0].sum():.3f}" for k, b in bins.items())
        print("  expected calibration error:", *errors, flush=True)


if __name__ == "__main__":
    typer.run(main)
