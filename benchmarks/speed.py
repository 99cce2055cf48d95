"""Time segmenting, enhancing and inspecting through Python and the command line."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import typer

import napari_retina as retina
from benchmarks.timing import median_seconds, peak_megabytes, seconds, show
from napari_retina.io.finding import find_images

COMMAND = Path(sys.executable).with_name("napari-retina")


def command_seconds(*arguments):
    with tempfile.TemporaryDirectory() as out:
        run = partial(
            subprocess.run, [COMMAND, *arguments, "--out", out], check=True, capture_output=True
        )
        return seconds(run)


def main(data: Path):
    sets = {name: find_images(data / name / "test/images") for name in ("DRIVE", "HRF")}
    for name, files in sets.items():
        show(f"{name}: compact, file to labels", median_seconds(retina.segment, files), "s")
    show("peak memory so far", peak_megabytes(), "MB")
    for name, files in sets.items():
        for model in ("avtoponet", "rfarn"):
            time = median_seconds(partial(retina.segment, model=model), files[:3])
            show(f"{name}: {model}, file to labels", time, "s")
        one, all_of_them = command_seconds("segment", files[0]), command_seconds("segment", *files)
        show(f"{name}: segment command, cold start, one image", one, "s")
        show(
            f"{name}: segment command, each further image",
            (all_of_them - one) / (len(files) - 1),
            "s",
        )
    show(
        "HRF: enhance command, cold start, one image",
        command_seconds("enhance", sets["HRF"][0]),
        "s",
    )

    photograph = retina.load_photograph(sets["HRF"][0])
    labels = retina.segment(photograph)
    reference = retina.read_labels(find_images(data / "HRF/test/av")[0])
    for function, *arguments in [
        (retina.correct_illumination, photograph),
        (retina.enhance_vessels, photograph),
        (retina.msrcr, photograph),
        (retina.clahe, photograph),
        (retina.orientation_responses, photograph),
        (retina.soft_skeletons, photograph, labels),
        (retina.centreline_cost_map, photograph, labels),
        (retina.score, labels, reference),
    ]:
        time = median_seconds(lambda a, f=function: f(*a), [arguments] * 3)
        show(f"HRF: {function.__name__}", time, "s")
    show(
        "HRF: orientation stack", retina.orientation_responses(photograph).stack.nbytes / 1e6, "MB"
    )


if __name__ == "__main__":
    typer.run(main)
