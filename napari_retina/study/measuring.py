"""From photographs, folders and projects to the files of their tables."""

import json
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from napari_retina.analysis.results.stated_pixel_size import REFUSED
from napari_retina.analysis.row import SEGMENT_COLUMNS, Row
from napari_retina.batch.report import Report
from napari_retina.batch.workers import Workers
from napari_retina.errors import RetinaError, naming
from napari_retina.io.labels import Coding
from napari_retina.io.listed_files import match_listed
from napari_retina.io.naming import absolute
from napari_retina.io.table_writing import Sheet
from napari_retina.io.who import EXAMPLE, NamePattern, Who
from napari_retina.progress import Progress, ignore_progress
from napari_retina.project.library import Library
from napari_retina.project.names import NameSource, StoredNames, who_by_source
from napari_retina.project.results import Options
from napari_retina.project.table import RowRequest, measure_each
from napari_retina.project.table_inputs import BatchItem, list_items
from napari_retina.study.eyes import eye_table
from napari_retina.study.files import notes_on_guards, sheet_of, write_sheets
from napari_retina.study.table import notes_on_names, notes_on_scale, study_table

NO_PATIENTS = f"no photograph has a patient; name them by a pattern such as {EXAMPLE}, or a table"


@dataclass(frozen=True)
class TableRequest:
    inputs: Sequence[Path]  # These are photographs, folders or projects.
    table: Path | None
    options: Options
    segment_table: Path | None = None
    labels: Path | None = None
    coding: Coding | None = None
    listed_sizes: Mapping[str, float] | None = None
    names: NameSource | None = None  # It takes the place of the projects' own names.
    eye_table: Path | None = None

    @property
    def resume_folder(self) -> Path:
        """Results that no project can keep wait here until the tables are whole."""
        table = self.table or self.eye_table
        assert table is not None
        return table.with_name(f".{table.name}.cache")


@dataclass
class TableReport(Report):
    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    eye_count: int = 0

    def summary(self) -> str:
        table = self.table
        sentences = [f"{_counted(table['status'])}.", f"Labels: {_counted(table['labels'])}."]
        if (table["status"] == "rejected").any():
            sentences.append("Rejected ones get figures with Done, Use anyway or --force.")
        if refused := (table["pixel_size_from"] == REFUSED).sum():
            sentences.append(f"{refused} pixel sizes were refused as implausible.")
        if drafts := (table["decisions_from"] == "draft").sum():
            sentences.append(f"{drafts} use your drafts, which other users do not have.")
        if flagged := (table["check"] != "").sum():
            sentences.append(f"{flagged} {'is' if flagged == 1 else 'are'} flagged for a check.")
        return " ".join(sentences)


def write_measures(
    request: TableRequest, workers: Workers, progress: Progress = ignore_progress
) -> TableReport:
    """The tables appear only when they are whole. A killed run resumes from the cache."""
    report, library, options = TableReport(), Library(), request.options
    items = list_items(library, request.inputs, request.labels, report.notes)
    who = _who(library, request, items, report.notes)
    if request.eye_table and not any(one.patient for one in who.values()):
        raise RetinaError(NO_PATIENTS)
    if request.listed_sizes is not None:
        options = replace(options, listed_sizes=_sizes(request.listed_sizes, items, report.notes))
    with naming(request.table or request.eye_table):
        request.resume_folder.mkdir(parents=True, exist_ok=True)

    with_segments = request.segment_table is not None
    wanted = RowRequest(options, request.coding, with_segments, request.resume_folder)
    # The segments wait in a file, as those of a large cohort would not fit in memory.
    with tempfile.TemporaryFile() as spool:
        rows, offsets = {}, {}
        for name, measured in measure_each(library, items, wanted, report, workers, progress):
            rows[name], offsets[name] = measured.row, spool.tell()
            spool.write(json.dumps(measured.segments).encode() + b"\n")

        def segments() -> Iterator[Row]:
            for name in items:
                spool.seek(offsets[name])
                yield from json.loads(spool.readline())

        if request.segment_table:
            sheet = Sheet("Segments", SEGMENT_COLUMNS, segments())
            report.notes += write_sheets(request.segment_table, [sheet])

    report.table = study_table({name: rows[name] for name in items}, who)
    report.notes += notes_on_names(report.table) + notes_on_scale(report.table)
    if request.eye_table:
        eyes = eye_table(report.table)
        report.eye_count = len(eyes)
        report.notes += write_eyes(request.eye_table, eyes)
    if request.table:
        report.notes += write_photographs(request.table, report.table)
    if not report.failed:  # Otherwise it stays, so that a rerun need only try those again.
        shutil.rmtree(request.resume_folder, ignore_errors=True)
    with suppress(OSError):
        request.resume_folder.rmdir()  # It is empty if the projects have kept everything.
    return report


def write_photographs(path: Path, table: pd.DataFrame) -> list[str]:
    """A workbook also gets the table of eyes, if there are patients."""
    sheets = [sheet_of("Photographs", table)]
    if path.suffix.lower() == ".xlsx" and (table["patient"] != "").any():
        sheets.append(sheet_of("Eyes", eye_table(table)))
    return write_sheets(path, sheets) + notes_on_guards(path, table)


def write_eyes(path: Path, eyes: pd.DataFrame) -> list[str]:
    return write_sheets(path, [sheet_of("Eyes", eyes)]) + notes_on_guards(path, eyes)


def _who(
    library: Library, request: TableRequest, items: Mapping[str, BatchItem], notes: list[str]
) -> dict[str, Who]:
    if request.names is None:
        stored = StoredNames(library)
        return {
            name: stored.of(library.projects_around(item.path.parent, item.project), item.path.name)
            for name, item in items.items()
        }
    names = {item.path: Path(name) for name, item in items.items()}
    if isinstance(request.names, NamePattern):
        names = _names_for_pattern(request.names, request.inputs, names)
    found = who_by_source(request.names, names, notes)
    return {name: found[item.path] for name, item in items.items() if item.path in found}


def _names_for_pattern(
    pattern: NamePattern, inputs: Sequence[Path], names: dict[Path, Path]
) -> dict[Path, Path]:
    """The folders that were given may themselves be patients or visits, as in photos/*.

    A pattern reaches above them only if it must, or a stray file would get a folder's name.
    """
    if len(inputs) > 1 and len({path.anchor for path in names}) == 1:
        top = os.path.commonpath([absolute(given).parent for given in inputs])
        below = {path: path.relative_to(top) for path in names if path.is_relative_to(top)}
        names = names | below
    if any(any(pattern.read(name.as_posix())) for name in names.values()):
        return names
    fits_above = any(any(pattern.read(path.as_posix())) for path in names)
    is_a_part = len(inputs) > 1 or inputs[0].is_file()
    return {path: path for path in names} if fits_above and is_a_part else names


def _sizes(
    listed: Mapping[str, float], items: Mapping[str, BatchItem], notes: list[str]
) -> dict[Path, float]:
    sizes = match_listed(listed, {item.path: Path(name) for name, item in items.items()})
    if not sizes:
        raise RetinaError("the pixel-size table names none of these photographs")
    if len(sizes) < len(items):
        notes.append(f"{len(items) - len(sizes)} photographs are not in the pixel-size table")
    return sizes


def _counted(column: pd.Series) -> str:
    counts = Counter(filter(None, column))
    return ", ".join(f"{count} {name}" for name, count in counts.most_common()) or "none"
