"""The report of a whole study, as a single HTML file."""

import base64
from collections import Counter
from datetime import date
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import imagecodecs
import jinja2
import pandas as pd

from napari_retina.batch.report import Report
from napari_retina.batch.runner import run_each
from napari_retina.batch.workers import Workers
from napari_retina.errors import RetinaError, naming
from napari_retina.io.atomic import write_atomically
from napari_retina.io.dicom import has_burnt_in_text
from napari_retina.measures.report import BURNT_IN
from napari_retina.progress import Progress
from napari_retina.project.library import Library
from napari_retina.project.project import Project
from napari_retina.project.results import Options, analysis_of
from napari_retina.study.agreement import HEADINGS, Agreement
from napari_retina.study.dictionary import title_of
from napari_retina.study.eyes import RULE, eye_table
from napari_retina.study.methods import methods
from napari_retina.study.pictures import pictures_of
from napari_retina.study.plots import histogram
from napari_retina.study.retest import TITLES, change_columns
from napari_retina.study.table import notes_on_names, notes_on_scale
from napari_retina.study.wording import cell_text, figure_of, main_measures, who_of

TEMPLATE = Path(__file__).with_suffix(".html")
MOST_PAGES = 500  # A page takes about 100 kB, and a browser must hold them all.
PICTURE_SIDE = 600
FURTHER_MEASURES = (
    "vessel_field_density_share",
    "vessel_field_fractal_dimension",
    "vessel_field_arc_chord_ratio",
)
WHY_LEFT_OUT = {
    "rejected": "Rejected for its quality",
    "ungradable": "Ungradable to a grader",
    "incomplete": "No AVR",
    "failed": "Could not be processed",
    "waiting": "Not measured yet",
}


def check_report_suffix(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise RetinaError(f"{path} must end in .html")


def write_study_report(
    path: Path,
    project: Project,
    options: Options,
    table: pd.DataFrame,
    agreement: Agreement | None,
    most_pages: int,
    progress: Progress,
) -> None:
    check_report_suffix(path)
    eyes, measured = eye_table(table), table[table["status"] == "ok"]
    # An eye that was photographed twice at one visit must not count twice.
    named, nameless = eyes[eyes["status"] == "ok"], measured[measured["patient"] == ""]
    counted = table[table["file"].isin({*named["file"], *nameless["file"]})]
    flagged = table[table["check"] != ""].sort_values("check_score", ascending=False, kind="stable")
    pages = [_page(row) for row in flagged.to_dict("records")]
    _add_pictures(pages[:most_pages], project, options, progress)

    template = jinja2.Template(TEMPLATE.read_text(encoding="utf-8"), autoescape=True)
    page = template.render(
        title=project.images.name,
        date=date.today().isoformat(),
        version=version("napari-retina"),
        counts=_counts(table, eyes),
        notes=notes_on_names(table) + notes_on_scale(counted),
        left_out=_left_out(table),
        counted=_what_counts(len(named), len(nameless)),
        rule=RULE if len(named) else "",
        distributions=[_distribution(counted, name) for name in _shown_measures(counted)],
        changes=_changes(eyes),
        agreement=agreement,
        agreement_headings=HEADINGS,
        methods=methods(project, options, table, eyes, agreement),
        pages=pages,
        most_pages=most_pages,
    )
    with naming(path):
        write_atomically(path, page.encode(errors="replace"))


def _what_counts(eyes: int, nameless: int) -> str:
    if not eyes:
        return f"{nameless:,} photographs"
    rest = f" and the {nameless:,} photographs without a patient" if nameless else ""
    return f"{eyes:,} eyes and visits{rest}"


def _counts(table: pd.DataFrame, eyes: pd.DataFrame) -> dict[str, int]:
    included = int((table["status"] == "ok").sum())
    counts = {"photographs": len(table), "included": included, "left out": len(table) - included}
    counts["flagged"] = int((table["check"] != "").sum())
    counts["approved by a grader"] = int((table["state"] == "done").sum())
    if len(eyes):
        counts["patients"] = eyes["patient"].nunique()
        counts["eyes"] = len(eyes[eyes["eye"] != ""].drop_duplicates(["patient", "eye"]))
    return counts


def _left_out(table: pd.DataFrame) -> list[tuple[str, str, list[str]]]:
    """List each kind and cause with its photographs, the commonest cause of a kind first."""
    listed = []
    for status, title in WHY_LEFT_OUT.items():
        rows = table[table["status"] == status]
        causes = rows["reasons"].map(_why_no_avr) if status == "incomplete" else rows["reasons"]
        for cause, _ in Counter(causes).most_common():
            listed.append((title, cause, list(rows["file"][causes == cause])))
    return listed


def _why_no_avr(reasons: str) -> str:
    """The reasons are listed as "cause: columns; cause: columns"."""
    parts = [part.rpartition(": ") for part in reasons.split("; ")]
    return next((cause for cause, _, columns in parts if "avr" in columns.split()), reasons)


def _shown_measures(rows: pd.DataFrame) -> list[str]:
    return [name for name in (*main_measures(rows), *FURTHER_MEASURES) if rows[name].count()]


def _distribution(rows: pd.DataFrame, name: str) -> dict[str, Any]:
    values = rows[name].dropna()
    figures = {key: cell_text(name, value) for key, value in values.describe().items()}
    plot = histogram(title_of(name), values)
    return figures | {"title": title_of(name), "count": len(values), "plot": plot}


def _changes(eyes: pd.DataFrame) -> list[tuple[str, int, str, int, int]]:
    """List each measure's title, its comparisons, their mean change, and the rises and falls."""
    rows = []
    for measure, title in TITLES.items():
        change, _, exceeds = change_columns(measure)
        beyond = eyes[change][eyes[exceeds] == "yes"]
        if eyes[change].count():
            mean = cell_text(change, eyes[change].mean()) + ("" if measure == "avr" else "%")
            rows.append((title, eyes[change].count(), mean, (beyond > 0).sum(), (beyond < 0).sum()))
    return rows


def _page(row: dict[str, Any]) -> dict[str, Any]:
    facts = {
        **{title: figure_of(row, measure) for measure, title in TITLES.items()},
        "Status": row["status"],
        "Quality": ", as ".join(filter(None, [row["quality"], row["quality_cause"]])),
        "Cautions": row["cautions"],
        "Missing figures": "" if row["status"] in ("ok", "rejected") else row["reasons"],
        "Labels": row["labels"],
        "State": row["state"],
        "Grader": row["grader"],
    }
    return {"file": row["file"], "who": who_of(row), "check": row["check"], "facts": facts}


def _add_pictures(
    pages: list[dict[str, Any]], project: Project, options: Options, progress: Progress
) -> None:
    report, items = Report(), {page["file"]: page["file"] for page in pages}
    draw = partial(_pictures_in_base64, Library(), project, options)
    pictures = dict(run_each(draw, items, report, progress, Workers()))
    for page in pages:
        page["pictures"] = pictures.get(page["file"], [])
        page["no_picture"] = report.failed.get(page["file"], "")


def _pictures_in_base64(
    library: Library, project: Project, options: Options, name: str
) -> list[str]:
    lookup = library.look_up(project.images / name, project)
    if lookup.file_problem:
        raise RetinaError(lookup.file_problem)
    if has_burnt_in_text(project.images / name):
        raise RetinaError(BURNT_IN)
    analysis = analysis_of(lookup, options)
    pictures = [one for one in pictures_of(analysis, PICTURE_SIDE) if one is not None]
    return [base64.b64encode(imagecodecs.jpeg8_encode(one, level=80)).decode() for one in pictures]
