"""Time every feature through Python, the command line and the panel, on three sizes of photograph.

Needs a screen: run it under xvfb-run on a server. Each part runs in a process of its own.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import cv2
import typer

import napari_retina as retina
from benchmarks.timing import PeakMemory, run_command, seconds
from napari_retina.io.pairing import pair_folders

SIZES = {"DRIVE": ("DRIVE", 1), "HRF": ("HRF", 1), "40MP": ("HRF", 2.21)}  # set and zoom
INTERFACES = ("python", "cli", "gui")


def prepare(data, size, folder):
    """Two photographs in photos/, and their labels in labels/."""
    name, zoom = SIZES[size]
    (folder / "photos").mkdir()
    pairs = pair_folders(data / name / "test/images", data / name / "test/av").pairs
    for stem, (image, labels) in zip("ab", pairs[-2:], strict=True):
        if zoom == 1:
            shutil.copyfile(image, folder / "photos" / (stem + image.suffix))
        else:
            larger = cv2.resize(cv2.imread(image), None, None, zoom, zoom, cv2.INTER_CUBIC)
            cv2.imwrite(folder / f"photos/{stem}.jpg", larger)
        labels = cv2.resize(retina.read_labels(labels), None, None, zoom, zoom, cv2.INTER_NEAREST)
        retina.write_labels(folder / f"labels/{stem}.png", labels)


def python_features():
    file = min(Path("photos").glob("a.*"))
    photograph, reference = retina.load_photograph(file), retina.read_labels("labels/a.png")
    prediction = retina.predict(photograph)
    labels = prediction.labels
    scene = retina.Scene.of(photograph, labels, prediction)
    result = retina.measure(photograph, labels)
    points = result.trunks["vein"][0].pieces[0].points
    ends = [(float(point.real), float(point.imag)) for point in (points[0], points[-1])]
    features = {
        "open": lambda: retina.load_photograph(file),
        "segment": lambda: retina.segment(file),
        "segment, best": lambda: retina.segment(file, flips=True),
        "segment, avtoponet": lambda: retina.segment(file, "avtoponet"),
        "segment, rfarn": lambda: retina.segment(file, "rfarn"),
        "enhance, vessels": lambda: retina.enhance_vessels(photograph),
        "enhance, illumination": lambda: retina.correct_illumination(photograph),
        "enhance, msrcr": lambda: retina.msrcr(photograph),
        "enhance, clahe": lambda: retina.clahe(photograph),
        "orientations": lambda: retina.orientation_responses(photograph),
        "skeletons": lambda: retina.soft_skeletons(photograph, labels),
        "cost map": lambda: retina.centreline_cost_map(photograph, labels),
        "score": lambda: retina.score(labels, reference),
        "review": lambda: retina.review(retina.Scene.of(photograph, labels, prediction)),
        "swap": lambda: scene.with_labels(retina.swap(scene, ends[0]).applied_to(labels)),
        "trace": lambda: retina.trace(scene, ends, retina.VEIN),
        "disc and fovea": lambda: retina.find_landmarks(photograph),
        "measure": lambda: retina.measure(photograph, labels),
        "report": lambda: retina.write_report("report.html", photograph, labels, result),
        "export": lambda: retina.write_labels("exported.png", labels),
    }
    for name, feature in features.items():
        with PeakMemory() as memory:
            yield name, seconds(feature), memory


def cli_features():
    file = min(Path("photos").glob("a.*"))
    training = ["--images", "photos", "--labels", "labels", "--minutes", 0.1, "--out", "own"]
    for name, arguments in {
        "segment": ["segment", file, "--out", "found"],
        "enhance, vessels": ["enhance", file, "--out", "enhanced"],
        "score": ["evaluate", "labels", "labels"],
        "measure": ["measure", file, "--out", "table.csv"],
        "import": ["import", "photos", "labels"],
        "export": ["export", "photos", "--all", "--out", "exported"],
        "second reader": ["compare", "photos", "labels"],
        "fine-tune for 6 s": ["train", *training],
    }.items():
        yield name, *run_command(*arguments)


def gui_features():
    from benchmarks.panel_features import features  # napari would count in the others' memory

    return features()


def main(
    data: Path,
    sizes: Annotated[list[str] | None, typer.Option("--size")] = None,
    interfaces: Annotated[list[str] | None, typer.Option("--interface")] = None,
    part: Annotated[str, typer.Option(hidden=True)] = "",
):
    if part:
        os.chdir(data)
        features = {"python": python_features, "cli": cli_features, "gui": gui_features}
        for name, taken, memory, *freeze in features[part]():
            frozen = f"  longest freeze {freeze[0]:.2f} s" if freeze else ""
            print(f"  {name:26}{taken:7.2f} s{memory.megabytes:7.0f} MB{frozen}", flush=True)
        return
    for size in sizes or SIZES:
        for interface in interfaces or INTERFACES:
            print(size, interface, flush=True)
            with tempfile.TemporaryDirectory() as folder:
                prepare(data, size, Path(folder))
                command = [sys.executable, "-m", __spec__.name, folder, "--part", interface]
                subprocess.run(command, env=os.environ | {"NAPARI_RETINA_HOME": folder}, check=True)


if __name__ == "__main__":
    typer.run(main)
