"""The table of a whole cohort: one row for each photograph, whatever becomes of it."""

import json
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from napari_retina.analysis.analysis import Analysis
from napari_retina.analysis.results.stated_pixel_size import REFUSED
from napari_retina.analysis.row import COLUMNS, SEGMENT_COLUMNS, Row, failed_row, segment_rows
from napari_retina.batch.report import Report
from napari_retina.batch.runner import prepare_and_run_each
from napari_retina.batch.workers import Workers
from napari_retina.errors import RetinaError, naming
from napari_retina.io.labels import Coding, read_labels
from napari_retina.io.pixel_sizes import match_pixel_sizes
from napari_retina.io.tables import write_table
from napari_retina.progress import Progress, ignore_progress
from napari_retina.project.cache import FolderCache
from napari_retina.project.library import Library
from napari_retina.project.results import Options, analysis_of
from napari_retina.project.table_inputs import BatchItem, list_items


@dataclass(frozen=True)
class TableRequest:
    inputs: Sequence[Path]  # These are photographs, folders or projects.
    table: Path
    options: Options
    segment_table: Path | None = None
    labels: Path | None = None
    coding: Coding | None = None
    listed_sizes: Mapping[str, float] | None = None


@dataclass
class TableReport(Report):
    statuses: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    refused_sizes: int = 0
    drafts: int = 0

    def count(self, row: Row) -> Row:
        self.statuses[row["status"]] += 1
        if row["labels"]:
            self.labels[row["labels"]] += 1
        self.refused_sizes += row["pixel_size_from"] == REFUSED
        self.drafts += row["decisions_from"] == "draft"
        return row

    def summary(self) -> str:
        sentences = [f"{_counted(self.statuses)}.", f"Labels: {_counted(self.labels) or 'none'}."]
        if self.statuses["rejected"]:
            sentences.append("Rejected ones get figures with Done, Use anyway or --force.")
        if self.refused_sizes:
            sentences.append(f"{self.refused_sizes} pixel sizes were refused as implausible.")
        if self.drafts:
            sentences.append(f"{self.drafts} use your drafts, which other users do not have.")
        return " ".join(sentences)


class Measured(NamedTuple):
    row: Row
    segments: list[Row]
    was_cached: bool


def resume_folder(table: Path) -> Path:
    """Results that no project can keep wait here until the table is whole."""
    return table.with_name(f".{table.name}.cache")


def write_measures(
    request: TableRequest, workers: Workers, progress: Progress = ignore_progress
) -> TableReport:
    """The tables appear only when they are whole. A killed run resumes from the cache."""
    report, library = TableReport(), Library()
    items = list_items(library, request.inputs, request.labels, report.notes)
    if request.listed_sizes is not None:
        sizes = _sizes_by_path(request.listed_sizes, items, report.notes)
        request = replace(request, options=replace(request.options, listed_sizes=sizes))
    with naming(request.table):
        resume_folder(request.table).mkdir(parents=True, exist_ok=True)

    prepare = partial(_prepare, library, request)
    measure = partial(_measure, with_segments=request.segment_table is not None)
    # The rows wait in a file, as the segments of a large cohort would not fit in memory.
    with tempfile.TemporaryFile() as spool:
        offsets = {}
        for name, measured in prepare_and_run_each(
            prepare, measure, items, report, progress, workers
        ):
            offsets[name] = spool.tell()
            spool.write(json.dumps(measured).encode() + b"\n")
            report.kept += measured.was_cached
        library.save_indexes()

        in_order = partial(_in_order, items, spool, offsets, report.failed)
        if request.segment_table:
            with naming(request.segment_table):
                segments = (row for measured in in_order() for row in measured.segments)
                write_table(request.segment_table, SEGMENT_COLUMNS, segments)
        with naming(request.table):
            write_table(request.table, COLUMNS, (report.count(one.row) for one in in_order()))
    if not report.failed:  # Otherwise it stays, so that a rerun need only try those again.
        shutil.rmtree(resume_folder(request.table), ignore_errors=True)
    return report


def _prepare(library: Library, request: TableRequest, item: BatchItem) -> Analysis:
    lookup = library.look_up(item.path, item.project)
    if item.label_file and not lookup.file_problem:
        with naming(item.label_name):
            labels = read_labels(item.label_file, request.coding)
        lookup = replace(lookup, annotation=lookup.annotation.given(labels, item.label_name))
        if lookup.condition == "changed":  # The earlier photograph's labels are not needed.
            lookup = lookup.settled()
    analysis = replace(analysis_of(lookup, request.options), name=item.name)
    if lookup.project and os.access(lookup.project.folder, os.W_OK):
        return analysis
    return replace(analysis, cache=FolderCache(resume_folder(request.table), keeps_large=False))


def _measure(analysis: Analysis, with_segments: bool) -> Measured:
    """This is all that a cluster's worker does. It reads the photograph and the model, no more."""
    was_cached = not analysis.problem and analysis.recall("description") is not None
    if was_cached and not analysis.rejection:
        was_cached = analysis.recall("figures") is not None
    row = analysis.row
    if row["status"] == "failed":
        raise RetinaError(row["reasons"])
    has_segments = with_segments and row["status"] in ("ok", "incomplete")
    return Measured(row, segment_rows(analysis) if has_segments else [], was_cached)


def _in_order(
    items: Mapping[str, BatchItem],
    spool: IO[bytes],
    offsets: Mapping[str, int],
    failed: Mapping[str, str],
) -> Iterator[Measured]:
    for name in items:
        if name in failed:
            yield Measured(failed_row(name, failed[name]), [], was_cached=False)
        else:
            spool.seek(offsets[name])
            yield Measured(*json.loads(spool.readline()))


def _sizes_by_path(
    listed: Mapping[str, float], items: Mapping[str, BatchItem], notes: list[str]
) -> dict[Path, float]:
    sizes = match_pixel_sizes(listed, {item.path: Path(name) for name, item in items.items()})
    if not sizes:
        raise RetinaError("the pixel-size table names none of these photographs")
    if len(sizes) < len(items):
        notes.append(f"{len(items) - len(sizes)} photographs are not in the pixel-size table")
    return sizes


def _counted(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.most_common())
