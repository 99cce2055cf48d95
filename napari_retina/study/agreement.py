"""How well two graders agree on a study's figures and labels."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd

from napari_retina.analysis.analysis import Analysis
from napari_retina.analysis.decisions import Annotation
from napari_retina.analysis.row import Row
from napari_retina.batch.report import Report
from napari_retina.batch.runner import prepare_and_run_each
from napari_retina.batch.workers import Workers
from napari_retina.errors import RetinaError
from napari_retina.io.images import PathLike
from napari_retina.io.who import Who
from napari_retina.progress import Progress
from napari_retina.project.library import Library
from napari_retina.project.listing import list_project
from napari_retina.project.project import Project
from napari_retina.project.results import Options, analysis_of
from napari_retina.project.second_reader import (
    AGREEMENT,
    agreement_of,
    other_grader,
    their_verdicts,
)
from napari_retina.study.dictionary import title_of
from napari_retina.study.files import sheet_of, write_sheets
from napari_retina.study.plots import Plot, bland_altman_plot
from napari_retina.study.statistics import UNKNOWN, bland_altman, icc, mean_of
from napari_retina.study.table import notes_on_scale

# The areas stand for the labels, since an intraclass correlation needs a figure from each grader.
AREAS = ("artery_field_density_share", "vein_field_density_share")
COMPARED = ("avr", "crae_px", "crae_um", "crve_px", "crve_um", *AREAS)
SUMMARY_COLUMNS = (
    *("measure", "pair_count", "statistic", "value", "value_low", "value_high"),
    *("bias", "bias_low", "bias_high", "lower_limit", "upper_limit"),
)
HEADINGS = ("Measure", "Pairs", "ICC or mean (95% CI)", "Bias", "Limits of agreement")


@dataclass(frozen=True, eq=False)
class Agreement:
    """Two graders' readings of the same photographs. Get one from `Study.agreement`.

    Attributes
    ----------
    pairs : pandas.DataFrame
        A row for each photograph, with both graders' figures and the overlap of their labels.
    summary : pandas.DataFrame
        A row for each figure, with its ICC, its interval and its Bland-Altman limits, and one for
        each score of the labels, with its mean.
    report : Report
        The photographs that failed, and notes on what the figures rest on.
    """

    pairs: pd.DataFrame
    report: Report

    @cached_property
    def measures(self) -> list[str]:
        """Widths are in micrometres if all of them have a pixel size."""
        counts = {name: self.pairs[f"{name}_first"].count() for name in COMPARED}
        unit = "um" if counts["crae_um"] == counts["crae_px"] > 0 else "px"
        return ["avr", f"crae_{unit}", f"crve_{unit}", *AREAS]

    @cached_property
    def summary(self) -> pd.DataFrame:
        rows = []
        for name in self.measures:
            both = self.pairs[[f"{name}_first", f"{name}_second"]].dropna().to_numpy()
            bias, *limits = bland_altman(*both.T)
            rows.append((name, len(both), "ICC(2,1)", *icc(both), *bias, *limits))
        for name in AGREEMENT:
            count, mean = self.pairs[name].count(), np.clip(mean_of(self.pairs[name]), 0, 1)
            rows.append((name, count, "mean", *mean, *UNKNOWN, np.nan, np.nan))
        return pd.DataFrame(rows, columns=SUMMARY_COLUMNS)

    def plot(self, measure: str) -> Plot:
        first, second = self.pairs[f"{measure}_first"], self.pairs[f"{measure}_second"]
        return bland_altman_plot(title_of(measure), first, second)

    def lines(self) -> list[tuple[str, ...]]:
        """Write the summary for people, under HEADINGS."""
        lines: list[tuple[str, ...]] = []
        for row in self.summary.itertuples():
            value = "too few" if np.isnan(row.value) else f"{row.value:.3f}"
            if not np.isnan(row.value_low):
                value += f" ({row.value_low:.3f} to {row.value_high:.3f})"
            places = 2 if row.measure.endswith(("_px", "_um")) else 4 if row.measure in AREAS else 3
            bias = "" if np.isnan(row.bias) else f"{row.bias:+.{places}f}"
            limits = f"{row.lower_limit:+.{places}f} to {row.upper_limit:+.{places}f}"
            limits = "" if np.isnan(row.lower_limit) else limits
            value = f"{'mean' if row.statistic == 'mean' else 'ICC'} {value}"
            lines.append((title_of(row.measure), str(row.pair_count), value, bias, limits))
        return lines

    def write(self, path: PathLike) -> list[str]:
        """Write a workbook with both tables, or the summary as a CSV file. It returns any notes."""
        sheets = [sheet_of("Agreement", self.summary), sheet_of("Pairs", self.pairs)]
        return write_sheets(Path(path), sheets)

    def write_pairs(self, path: PathLike) -> list[str]:
        """Write the row of each photograph, as .csv or .xlsx. It returns any notes."""
        return write_sheets(Path(path), [sheet_of("Pairs", self.pairs)])


def measure_agreement(
    project: Project,
    who: Mapping[str, Who],
    theirs: dict[str, Callable[[], Annotation]],
    options: Options,
    workers: Workers,
    progress: Progress,
) -> Agreement:
    """Measure each photograph by each grader's own labels, disc and vessels left out."""
    library, report = Library(), Report()
    if not theirs:
        raise RetinaError("the other grader has labelled none of these photographs")
    names = _labelled_by_both(library, project, list(theirs), report.notes)
    prepare = partial(_both_analyses, library, project, theirs, options)
    items = {name: name for name in names}
    rows = dict(prepare_and_run_each(prepare, _pair, items, report, progress, workers))
    library.save_indexes()
    if not rows:
        raise RetinaError(f"no photograph could be compared. {report.lines()[-1]}")

    report.done = sorted(rows)
    pairs = pd.DataFrame(
        {"file": name, **who.get(name, Who())._asdict(), **rows[name]} for name in report.done
    )
    if same := (pairs["vessel_dice"].eq(1) & ~pairs["av_dice"].lt(1)).sum():
        report.notes.append(
            f"in {same} of {len(pairs)} photographs the labels are identical, as when both accept "
            "the model's unchanged; that raises the agreement"
        )
    if notes_on_scale(pairs.rename(columns=lambda name: name.removesuffix("_first"))):
        report.notes.append(
            "the photographs differ in scale, which raises the ICC of CRAE and CRVE in pixels; "
            "give pixel sizes"
        )
    patients = pairs["patient"][pairs["patient"] != ""]
    if patients.duplicated().any():
        report.notes.append(
            f"{len(patients)} photographs are of {patients.nunique()} patients; the intervals take "
            "them for independent, and so are somewhat too narrow"
        )
    return Agreement(pairs, report)


def notes_on_their_verdicts(
    project: Project, other: Project | PathLike, compared: list[str]
) -> list[str]:
    """Say where the other grader found nothing to grade, or may not have finished."""
    theirs, notes = other_grader(project, other), []
    verdicts = their_verdicts(project, theirs) if isinstance(theirs, Project) else {}
    if count := list(verdicts.values()).count("ungradable"):
        notes.append(f"{count} are left out as ungradable to the second grader")
    if count := sum(verdicts.get(name, "done") != "done" for name in compared):
        notes.append(f"the second grader has not marked {count} of the {len(compared)} done")
    return notes


def _labelled_by_both(
    library: Library, project: Project, names: list[str], notes: list[str]
) -> list[str]:
    """A model's labels never stand in for only some of the first grader's."""
    listed = list_project(library, project)
    gradable = [name for name in names if listed[name].state != "ungradable"]
    if len(gradable) < len(names):
        notes.append(f"{len(names) - len(gradable)} are left out as ungradable to the first grader")
    if not gradable:
        raise RetinaError("the first grader has marked all of the other's photographs ungradable")
    labelled = [name for name in gradable if listed[name].decisions.label_source]
    if not labelled:
        notes.append("the first grader has labelled none of these, so the model stands in for them")
    elif len(labelled) < len(gradable):
        notes.append(f"{len(gradable) - len(labelled)} wait for the first grader, and are left out")
    return labelled or gradable


def _both_analyses(
    library: Library,
    project: Project,
    theirs: dict[str, Callable[[], Annotation]],
    options: Options,
    name: str,
) -> tuple[Analysis, Analysis]:
    lookup = library.look_up(project.images / name, project)
    second = replace(lookup, annotation=theirs[name]())
    return analysis_of(lookup, options), analysis_of(second, options)


def _pair(analyses: tuple[Analysis, Analysis]) -> Row:
    first = analyses[0]
    second = analyses[1].continuing(first)
    scores = agreement_of(first.labels, second.labels)
    rows = {"first": first.row, "second": second.row}
    for row in rows.values():
        if row["status"] == "failed":
            raise RetinaError(row["reasons"])
    figures = {
        f"{name}_{grader}": np.nan if row[name] is None else row[name]
        for name in COMPARED
        for grader, row in rows.items()
    }
    diameter = first.result("description")["field_diameter"]
    return (
        figures
        | scores
        | {"field_diameter": diameter, "labels_first": rows["first"]["labels"] or ""}
    )
