"""Time the default model from file to labels, with and without bfloat16, and over a cohort."""

import tempfile
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Annotated
from unittest.mock import patch

import typer

import napari_retina as retina
from benchmarks.timing import median_seconds, run_command, show
from napari_retina.io.finding import find_images


def time_cohort(files, count, command):
    with tempfile.TemporaryDirectory() as scratch:
        (photos := Path(scratch, "photos")).mkdir()
        for number, file in zip(range(count), cycle(files), strict=False):
            # Decoders ignore the bytes at the end, but the cache takes each for another file.
            (photos / f"{number}{file.suffix}").write_bytes(file.read_bytes() + b"%d" % number)
        taken, memory = run_command(command, photos, "--out", Path(scratch, "out.csv"))
    show(
        f"{command}, each of {count}, at a peak of {memory.megabytes:.0f} MB",
        taken / count,
        "s",
    )


def main(
    data: Path,
    cohorts: Annotated[list[int] | None, typer.Option("--cohort", help="Images in one.")] = None,
    cohort_set: str = "HRF",
):
    sets = {name: find_images(data / name / "test/images") for name in ("DRIVE", "HRF")}
    for count in cohorts or ():
        for command in ("segment", "measure"):
            time_cohort(sets[cohort_set], count, command)
    for name, files in sets.items() if not cohorts else ():
        show(f"{name}: file to labels", median_seconds(retina.segment, files), "s")
        best = partial(retina.segment, flips=True)
        show(f"{name}: best quality", median_seconds(best, files[:5]), "s")
        with patch("torch.cpu.get_capabilities", dict):
            show(f"{name}: without bfloat16", median_seconds(retina.segment, files), "s")


if __name__ == "__main__":
    typer.run(main)
