"""How far AVR, CRAE and CRVE depend on the labels and the pose: python -m benchmarks.measures DATA

Each model's labels are compared with the reference's and with the first model's, around one disc.
Mirrored and turned photographs are segmented afresh by the first model, and their disc found again.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

import napari_retina as retina
from napari_retina.io.pairing import pair_folders

COLUMNS = ("avr", "crae_px", "crve_px")
SMALL_MOVE = 0.025


def mirrored(photograph: np.ndarray) -> np.ndarray:
    return cv2.flip(photograph, 1)


def turned(photograph: np.ndarray) -> np.ndarray:
    rows, cols, _ = photograph.shape
    matrix = cv2.getRotationMatrix2D((cols / 2, rows / 2), 5, 1)
    return cv2.warpAffine(photograph, matrix, (cols, rows), flags=cv2.INTER_CUBIC)


POSES = {"mirrored": mirrored, "turned by 5°": turned}


def figures_of(
    image: Path, reference: Path | None, models: list[str], widths: str
) -> dict[str, list[float | None]]:
    """Measure one photograph with each model's labels, with the reference's, and in each pose."""
    photograph = retina.load_photograph(image)
    landmarks = retina.find_landmarks(photograph)
    labels = {model: retina.segment(photograph, model) for model in models}
    if reference:
        labels["reference"] = retina.read_labels(reference)
    results = {
        name: retina.measure(photograph, found, landmarks, widths=widths)
        for name, found in labels.items()
    }
    for name, pose in POSES.items():
        moved = pose(photograph)
        results[name] = retina.measure(moved, retina.segment(moved, models[0]), widths=widths)
    return {name: [result.values[key] for key in COLUMNS] for name, result in results.items()}


def compare(photographs: list[dict[str, list[float | None]]], name: str, standard: str) -> None:
    figures = np.array([(one[name], one[standard]) for one in photographs], float)
    figures = figures[~np.isnan(figures).any(axis=(1, 2))]
    moves = abs(figures[:, 0, 0] - figures[:, 1, 0])
    _, crae, crve = (figures[:, 0] / figures[:, 1] - 1).T
    print(
        f"  {Path(name).stem} against {Path(standard).stem}, {len(moves)} photographs: "
        f"AVR differs by {moves.mean():.3f}, at most {moves.max():.3f}, "
        f"and by under {SMALL_MOVE} in {np.mean(moves < SMALL_MOVE):.0%}; "
        f"CRAE by {abs(crae).mean():.1%} (bias {crae.mean():+.1%}), "
        f"CRVE by {abs(crve).mean():.1%} (bias {crve.mean():+.1%})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=["HRF/test", "LES-AV/test"])
    parser.add_argument("--models", nargs="+", default=["compact"])
    parser.add_argument("--widths", default="photograph", choices=["photograph", "mask"])
    parser.add_argument("--every", type=int, default=1, help="Take only every nth photograph.")
    arguments = parser.parse_args()
    first_model, *other_models = arguments.models
    for name in arguments.sets:
        folder = arguments.data / name
        has_reference = (folder / "av").is_dir()
        if has_reference:
            pairs = pair_folders(folder / "images", folder / "av").pairs
        else:
            pairs = [(image, None) for image in sorted(folder.rglob("*.jpg"))]
        photographs = []
        for image, reference in pairs[:: arguments.every]:
            try:
                photographs.append(figures_of(image, reference, arguments.models, arguments.widths))
            except retina.RetinaError as error:
                print(f"  {image.name} is left out: {error}")

        print(name)
        if has_reference:
            for model in arguments.models:
                compare(photographs, model, "reference")
        for other in [*other_models, *POSES]:
            compare(photographs, other, first_model)


if __name__ == "__main__":
    main()
