"""The rows of a whole cohort: one for each photograph, whatever becomes of it."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from napari_retina.analysis.analysis import Analysis
from napari_retina.analysis.row import Row, failed_row, segment_rows
from napari_retina.batch.report import Report
from napari_retina.batch.runner import prepare_and_run_each
from napari_retina.batch.workers import Workers
from napari_retina.errors import RetinaError, naming
from napari_retina.io.labels import Coding, read_labels
from napari_retina.progress import Progress, ignore_progress
from napari_retina.project.cache import FolderCache
from napari_retina.project.library import Library
from napari_retina.project.project import Project
from napari_retina.project.results import Options, analysis_of
from napari_retina.project.rows import PackedRow, RowKeys, keep_rows
from napari_retina.project.table_inputs import BatchItem

KEEP_SECONDS = 60


@dataclass(frozen=True)
class RowRequest:
    options: Options
    coding: Coding | None = None  # This is of the items' label files.
    with_segments: bool = False
    spare_cache: Path | None = None  # It takes the results that no project can keep.


class Measured(NamedTuple):
    row: PackedRow
    segments: list[Row]


def measure_each(
    library: Library,
    items: Mapping[str, BatchItem],
    request: RowRequest,
    report: Report,
    workers: Workers,
    progress: Progress = ignore_progress,
) -> Iterator[tuple[str, Measured]]:
    """Yield each name with its row as it ends, and last of all those that failed."""
    keys = cache(lambda project: RowKeys(library, project, request.options))
    news: dict[Project, dict[str, PackedRow]] = defaultdict(dict)
    last_kept = time.monotonic()

    def prepare(item: BatchItem) -> tuple[Analysis, str]:
        return _prepare(library, request, item, keys(item.project) if item.project else None)

    def keep() -> None:
        library.save_indexes()
        while news:
            keep_rows(*news.popitem())

    measure = partial(_measure, with_segments=request.with_segments)
    try:
        for name, (measured, was_cached) in prepare_and_run_each(
            prepare, measure, items, report, progress, workers
        ):
            report.kept += was_cached
            item = items[name]
            if item.project and measured.row.key:
                news[item.project][_name_in_project(library, item)] = measured.row
            if time.monotonic() - last_kept > KEEP_SECONDS:
                keep()
                last_kept = time.monotonic()
            yield name, measured
    finally:
        keep()
    for name, cause in report.failed.items():
        yield name, Measured(PackedRow.of(failed_row(name, cause)), [])


def _name_in_project(library: Library, item: BatchItem) -> str:
    """This is empty if the photograph was reached by a way that leads past its project."""
    around = library.projects_around(item.path.parent, item.project)
    return around[item.project] + item.path.name if item.project in around else ""


def _prepare(
    library: Library, request: RowRequest, item: BatchItem, keys: RowKeys | None
) -> tuple[Analysis, str]:
    """Give the analysis, and the key of its row if a project may keep that."""
    lookup, key = library.look_up(item.path, item.project), ""
    if item.label_file and not lookup.file_problem:
        with naming(item.label_name):
            labels = read_labels(item.label_file, request.coding)
        lookup = replace(lookup, annotation=lookup.annotation.given(labels, item.label_name))
        if lookup.condition == "changed":  # The earlier photograph's labels are not needed.
            lookup = lookup.settled()
    elif keys and (name := _name_in_project(library, item)):
        key = keys.of(name)
        if not lookup.file_problem and lookup.match != lookup.place.match():
            key = ""  # A window has just saved a change, which this row would lack.
    analysis = replace(analysis_of(lookup, request.options), name=item.name)
    has_its_own_cache = lookup.project and os.access(lookup.project.folder, os.W_OK)
    if request.spare_cache and not has_its_own_cache:
        analysis = replace(analysis, cache=FolderCache(request.spare_cache, keeps_large=False))
    return analysis, key


def _measure(prepared: tuple[Analysis, str], with_segments: bool) -> tuple[Measured, bool]:
    """This is all that another process does. It reads the photograph and the model, no more."""
    analysis, key = prepared
    was_cached = not analysis.problem and analysis.recall("description") is not None
    if was_cached and not analysis.rejection:
        was_cached = analysis.recall("figures") is not None
    row = analysis.row
    if row["status"] == "failed":
        raise RetinaError(row["reasons"])
    has_segments = with_segments and row["status"] in ("ok", "incomplete")
    segments = segment_rows(analysis) if has_segments else []
    return Measured(PackedRow.of(row, key), segments), was_cached
