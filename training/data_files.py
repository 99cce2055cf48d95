"""Which files a recipe trains on, and whether they are still those that a run started with."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from napari_retina.errors import RetinaError, naming
from napari_retina.io.atomic import write_atomically
from napari_retina.io.finding import find_images
from napari_retina.io.mask_sets import mask_set
from napari_retina.io.pairing import pair_folders
from napari_retina.jobs.folder import JobFolder
from napari_retina.jobs.recipe import DataSet, Recipe

from .landmark_targets import read_centres

RECORD_NAME = "data.json"  # It holds the SHA-256 of each file by its path.
MOST_NAMED = 20  # A message names this many files, and counts the rest.


class FilePair(NamedTuple):
    """A photograph's file, and the file of its labels if it has any."""

    image: Path
    labels: Path | None


def list_pairs(data: DataSet) -> list[FilePair]:
    """List all of a data set's photographs with their labels, in the order of their names."""
    if data.labels is None:
        return [FilePair(image, None) for image in find_images(data.images)]
    if data.labels.suffix == ".csv":
        names = sorted(read_centres(data.labels))
        return [FilePair(data.images / name, data.labels) for name in names]
    pairing = pair_folders(data.images, data.labels)
    return [FilePair(image, labels) for image, labels in pairing.pairs]


def name_in_set(pair: FilePair, data: DataSet) -> str:
    """Name a photograph by its path below its data set's folder."""
    return pair.image.relative_to(data.images).as_posix()


def split_pairs(data: DataSet) -> tuple[list[FilePair], list[FilePair]]:
    """Divide a data set into training and validation pairs, whatever the seed."""
    pairs = list_pairs(data)[:: data.every]
    if isinstance(data.validation, int):
        first_held_out = max(0, len(pairs) - data.validation)
        held_out = pairs[first_held_out:]
    else:
        held_out = [pair for pair in pairs if name_in_set(pair, data) in data.validation]
    if len(held_out) == len(pairs):
        raise RetinaError(f"all {len(pairs)} images are set aside for validation; add some more")
    training = [pair for pair in pairs if pair not in held_out]
    return training, held_out


def record_data_files(job: JobFolder, recipe: Recipe) -> None:
    """Write the SHA-256 of every photograph and label file into the job folder."""
    checksums = _checksums(_data_files(recipe))
    write_atomically(job.path / RECORD_NAME, json.dumps(checksums, indent=1).encode())


def check_data_files(job: JobFolder, recipe: Recipe) -> None:
    """Refuse to resume on other files than the run started with.

    The model would have learnt from a mixture of both, and scores from before and after could
    not be compared. A checkpoint from a release that kept no record is not checked.
    """
    record = job.path / RECORD_NAME
    if not record.exists():
        return
    start_afresh = f"delete the folder {job.path} to start afresh"
    try:
        recorded = json.loads(record.read_bytes())
    except ValueError as error:
        raise RetinaError(f"cannot resume, because {record} is damaged; {start_afresh}") from error

    try:
        files = _data_files(recipe)
    except (RetinaError, OSError):
        # If a whole folder has gone, nothing can be listed, but the record still names its files.
        files = [Path(name) for name in recorded]
        if all(path.exists() for path in files):
            raise
    differences = _differences(recorded, _checksums(files))
    if differences:
        raise RetinaError(
            f"cannot resume, because the data differ from those that the run started with: "
            f"{some_of(differences)}. Put the files back as they were, or {start_afresh}"
        )


def some_of(names: list[str]) -> str:
    """Join the first names of a list, and count the rest."""
    rest = [f"and {len(names) - MOST_NAMED} more"] if len(names) > MOST_NAMED else []
    return "; ".join(names[:MOST_NAMED] + rest)


def _data_files(recipe: Recipe) -> list[Path]:
    """List every photograph and label file of a recipe once."""
    files = set()
    for data in recipe.data:
        for pair in list_pairs(data):
            files.add(pair.image)
            if pair.labels is not None:
                files.add(pair.labels)
                # An artery mask is read together with the other masks of its set.
                files.update(mask_set(pair.labels).values())
    return sorted(files)


def _checksums(files: Iterable[Path]) -> dict[str, str]:
    """Compute the SHA-256 of each file that exists."""
    checksums = {}
    for path in files:
        if path.is_file():
            with naming(path), path.open("rb") as file:
                checksums[str(path)] = hashlib.file_digest(file, "sha256").hexdigest()
    return checksums


def _differences(recorded: dict[str, str], current: dict[str, str]) -> list[str]:
    """Say for each file that differs how it does."""
    differences = []
    for name in sorted(recorded.keys() | current.keys()):
        if name not in recorded:
            differences.append(f"{name} is new")
        elif not Path(name).exists():
            differences.append(f"{name} is gone")
        elif name not in current:
            differences.append(f"{name} is no longer paired")
        elif current[name] != recorded[name]:
            differences.append(f"{name} has changed")
    return differences
