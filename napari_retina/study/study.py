"""A project's photographs as one study, whose rows are measured once and then kept."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from napari_retina.analysis.row import COLUMNS
from napari_retina.batch.report import Report
from napari_retina.batch.workers import Workers
from napari_retina.errors import RetinaError
from napari_retina.io.images import PathLike
from napari_retina.io.labels import Coding
from napari_retina.progress import Progress, ignore_progress
from napari_retina.project.graders import graders_of, list_assigned
from napari_retina.project.library import Library
from napari_retina.project.listing import ListRow
from napari_retina.project.names import StoredNames, set_names
from napari_retina.project.project import Project, open_project
from napari_retina.project.results import Options, checked_options
from napari_retina.project.rows import UNREAD, PackedRow, RowKeys, read_rows
from napari_retina.project.second_reader import second_annotations
from napari_retina.project.table import RowRequest, measure_each
from napari_retina.project.table_inputs import BatchItem
from napari_retina.study.agreement import Agreement, measure_agreement, notes_on_their_verdicts
from napari_retina.study.eyes import eye_table
from napari_retina.study.measuring import NO_PATIENTS, write_eyes, write_photographs
from napari_retina.study.report import MOST_PAGES, write_study_report
from napari_retina.study.spellings import spelled_alike
from napari_retina.study.table import notes_on_names, notes_on_scale, study_table

WAITING = "waiting"  # This is the status of a row that is not measured yet.
NO_NUMBERS = np.full(len(COLUMNS), np.nan)


class Study:
    """The rows of a project's photographs. Get one from `open_study`.

    One thread may measure while another asks for the table. Each table is a snapshot.

    Attributes
    ----------
    project : Project
    waiting : list of str
        The photographs that are not measured yet.
    """

    def __init__(
        self, project: Project, options: Options, library: Library, listed: Mapping[str, ListRow]
    ) -> None:
        self.project, self.library = project, library
        self.options = replace(options, keeps_predictions=False)
        self.changes = 0  # This counts the changes to the rows.
        self._listed = listed
        self._keys = RowKeys(library, project, options)
        self._rows = {
            name: row
            for name, row in read_rows(project).items()
            if name in listed and row.key == self._keys.of(name)
        }
        self.read_names()

    @property
    def waiting(self) -> list[str]:
        return [name for name in self._listed if name not in self._rows]

    def read_names(self) -> None:
        """Take up a change to the project's patients, visits and eyes."""
        stored = StoredNames(self.library)
        self._who = {name: stored.in_project(self.project, name) for name in self._listed}
        self.changes += 1

    def drop_stale(self, names: Iterable[str]) -> list[str]:
        """Let those wait again whose decisions have changed, and their copies, and list them."""
        wanted = {name for name in names if name in self._listed}
        pixels = tuple({self._keys.of(name).partition(" ")[0] for name in wanted} - {UNREAD})
        rows = self._rows.copy()
        wanted |= {name for name, row in rows.items() if row.key.startswith(pixels)}
        stale = [n for n in sorted(wanted) if n not in rows or rows[n].key != self._keys.of(n)]
        for name in stale:
            self._rows.pop(name, None)
        return stale

    def measure(
        self,
        names: Iterable[str] | None = None,
        workers: Workers | None = None,
        progress: Progress = ignore_progress,
    ) -> Report:
        """Measure those photographs, or else all that are waiting."""
        images, report = self.project.images, Report()
        names = self.waiting if names is None else names
        items = {name: BatchItem(images / name, name, self.project) for name in names}
        if not items:
            return report
        request, workers = RowRequest(self.options), workers or self.options.workers()
        for name, measured in measure_each(self.library, items, request, report, workers, progress):
            # It may have been edited while it was measured.
            if name in report.failed or measured.row.key == self._keys.of(name):
                self._rows[name] = measured.row
                self.changes += 1
        return report

    def photographs(self) -> pd.DataFrame:
        """Give the table with a row for each photograph, as the `measure` command writes it."""
        rows = self._rows.copy()
        for name in self._listed.keys() - rows.keys():
            texts = {"status": WAITING, "state": self._listed[name].state}
            rows[name] = PackedRow("", texts, NO_NUMBERS)
        return study_table({name: rows[name] for name in self._listed}, self._who)

    def eyes(self) -> pd.DataFrame:
        """Give the table with a row for each eye and visit, and its change since the first."""
        if not any(who.patient for who in self._who.values()):
            raise RetinaError(NO_PATIENTS)
        return eye_table(self.photographs())

    def check_first(self) -> pd.DataFrame:
        """Give the rows of the flagged photographs, the most doubtful first."""
        table = self.photographs()
        return table[table["check"] != ""].sort_values(
            "check_score", ascending=False, kind="stable"
        )

    def notes(self) -> list[str]:
        """Say what is doubtful about the patients, the visits and the photographs' scales."""
        table = self.photographs()
        return notes_on_names(table) + notes_on_scale(table)

    def agreement(
        self,
        other: Project | PathLike,
        coding: Coding | None = None,
        progress: Progress = ignore_progress,
    ) -> Agreement:
        """Compare with a second grader: their name, their project, or a folder of label files."""
        theirs = second_annotations(self.project, other, coding)
        workers = self.options.workers()
        who = spelled_alike(self._who)
        agreement = measure_agreement(self.project, who, theirs, self.options, workers, progress)
        report = agreement.report
        report.notes += notes_on_their_verdicts(self.project, other, report.done)
        return agreement

    def own_agreement(self, progress: Progress = ignore_progress) -> Agreement | None:
        """Compare with the project's second grader who has labelled the most, if any has."""
        graders = graders_of(self.project).values()
        counts = {one: len(second_annotations(self.project, one, None)) for one in graders}
        if not any(counts.values()):
            return None
        return self.agreement(max(counts, key=lambda one: counts[one]), progress=progress)

    def write_table(self, path: PathLike) -> list[str]:
        """Write `photographs` as .xlsx or .csv, with its data dictionary. It returns any notes."""
        return self.notes() + write_photographs(Path(path), self.photographs())

    def write_eyes(self, path: PathLike) -> list[str]:
        """Write `eyes` in the same way."""
        return self.notes() + write_eyes(Path(path), self.eyes())

    def write_report(
        self,
        path: PathLike,
        agreement: Agreement | None = None,
        most_pages: int = MOST_PAGES,
        progress: Progress = ignore_progress,
    ) -> None:
        """Write the report as one HTML file. Flagged photographs past `most_pages` are listed."""
        table = self.photographs()
        write_study_report(
            Path(path), self.project, self.options, table, agreement, most_pages, progress
        )


def study_of(project: Project, options: Options) -> Study:
    """Read what is stored by now, and measure nothing."""
    library = Library()
    if library.catalogue(project).missing():
        library.catalogue(project).search()  # They may only have been renamed.
    return Study(project, options, library, list_assigned(library, project))


def open_study(
    photographs: Project | PathLike,
    names: PathLike | None = None,
    model: PathLike | Sequence[PathLike] | None = None,
    flips: bool = False,
    device: str = "auto",
    pixel_size_um: float | None = None,
    size_from_disc: bool = False,
    widths: Literal["photograph", "mask"] = "photograph",
    force: bool = False,
    progress: Progress = ignore_progress,
) -> Study:
    """Open a folder of photographs as a study, and measure on all cores what is not yet measured.

    Parameters
    ----------
    photographs : Project or path
        A project, or a folder of photographs, which gets one if it has none.
    names : str or path, optional
        A pattern or a table of patients, visits and eyes, which `set_names` stores in the project.
    model, flips, device, pixel_size_um, size_from_disc, widths, force : optional
        As for `analyse`.
    progress : callable, optional
        It is called with the share that is done.

    Returns
    -------
    Study
        Its `photographs()`, `eyes()` and `check_first()` are pandas tables. It also has
        `agreement`, `write_table`, `write_eyes` and `write_report`. Open it again to take up
        later decisions.

    Examples
    --------
    >>> import shutil
    >>> from pathlib import Path
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> Path("photos/007/baseline").mkdir(parents=True)
    >>> _ = shutil.copy(PHOTOGRAPH, "photos/007/baseline/OS_1.jpg")
    >>> study = retina.open_study("photos", "{patient}/{visit}/{eye}_*")
    >>> study.eyes().loc[0, ["patient", "visit", "eye", "status"]].tolist()
    ['007', 'baseline', 'left', 'ok']
    """
    options = checked_options(model, flips, device, pixel_size_um, size_from_disc, widths, force)
    project = photographs if isinstance(photographs, Project) else open_project(photographs)
    if names is not None:
        set_names(project, names)
    study = study_of(project, options)
    study.measure(progress=progress)
    return study
