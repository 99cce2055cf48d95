"""Writing files for each photograph: never over someone else's, and never leaving a stale one."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Literal, NamedTuple

from napari_retina.batch.report import Report
from napari_retina.batch.runner import run_each
from napari_retina.batch.workers import Workers
from napari_retina.errors import RetinaError
from napari_retina.io.atomic import write_atomically
from napari_retina.io.finding import EXPORT_MARKER
from napari_retina.io.fingerprints import file_sha256, key_of
from napari_retina.io.naming import absolute, name_inputs, result_names
from napari_retina.io.tags import Content, is_unaltered, read_origin, write_with_origin
from napari_retina.progress import Progress, ignore_progress

Standing = Literal["to make", "fresh", "unchecked"]


class Made(NamedTuple):
    files: list[bytes]
    grade: str = ""  # This and its cause are the photograph's quality, if that was graded.
    cause: str = ""


@dataclass
class FilesReport(Report):
    unchecked: int = 0  # So many files were kept although nothing says what they were made from.
    grades: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class FileMaker:
    """Turns a photograph into one PNG file for each output folder."""

    make: Callable[[Path], Made]
    content: Content
    settings_key: str  # This names all that the files depend on, besides the photograph.
    overwrite: bool

    def __call__(self, paths: tuple[Path, list[Path]]) -> tuple[list[Standing], str, str]:
        photograph, targets = paths
        source = file_sha256(photograph)
        inputs = (source, self.settings_key, version("napari-retina"))
        keys = [key_of(inputs, index) for index in range(len(targets))]
        standings = [self._standing(target, key) for target, key in zip(targets, keys, strict=True)]
        if "to make" not in standings:
            return standings, "", ""
        made = self.make(photograph)
        for target, key, standing, png in zip(targets, keys, standings, made.files, strict=True):
            if standing == "to make":
                write_with_origin(target, png, self.content, key)
        return standings, made.grade, made.cause

    def _standing(self, target: Path, key: str) -> Standing:
        """Each of our files names what it was made from, which is also what resumes a run."""
        if not target.exists():
            return "to make"
        origin = read_origin(target)
        if origin and origin.key == key and is_unaltered(target, origin):
            return "fresh"
        if self.overwrite:
            if origin is None:
                raise RetinaError(f"{target} is not a file that we wrote; move it or delete it")
            return "to make"
        if origin and origin.key and origin.key != key:
            raise RetinaError(
                f"{target} was made from another photograph, or with other settings; "
                "--overwrite replaces it"
            )
        return "unchecked"


def write_result_files(
    maker: FileMaker,
    inputs: Sequence[Path],
    folders: Sequence[Path],
    workers: Workers,
    progress: Progress = ignore_progress,
) -> FilesReport:
    """Make the files of each photograph in the `folders`, unless they are there and fresh."""
    report = FilesReport()
    folders = [absolute(folder) for folder in folders]
    names = name_inputs(inputs, folders)
    for folder in folders:
        if not folder.exists() and any(absolute(given) in folder.parents for given in inputs):
            # With this marker, a listing of the photographs need not look into the folder.
            write_atomically(folder / EXPORT_MARKER, b"")

    originals = {_file_identity(path) for path in names if path.exists()}
    items = {}
    for path, name in zip(names, result_names(list(names.values())), strict=True):
        targets = [folder / name for folder in folders]
        inputs_hit = [t for t in targets if t.exists() and _file_identity(t) in originals]
        if inputs_hit:
            report.failed[str(path)] = f"its result would overwrite the input {inputs_hit[0]}"
        else:
            items[str(path)] = path, targets

    for photograph, outcome in run_each(maker, items, report, progress, workers):
        standings, grade, cause = outcome
        if grade:
            report.grades[grade] += 1
        if cause:
            report.notes.append(f"{photograph} is graded {grade}: {cause}")
        if "to make" in standings:
            report.done.append(photograph)
        else:
            report.kept += 1
        for target, standing in zip(items[photograph][1], standings, strict=True):
            if standing == "unchecked":
                report.unchecked += 1
                report.notes.append(f"{target} is kept, but may not belong to {photograph}")
    return report


def _file_identity(path: Path) -> tuple[int, int]:
    """This is the same for every name of a file: links, and other letter case."""
    status = path.stat()
    return status.st_dev, status.st_ino
