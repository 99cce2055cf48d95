"""A photograph's row in the table of measures."""

from typing import Any

from napari_retina.analysis.analysis import Analysis
from napari_retina.analysis.provenance import provenance
from napari_retina.analysis.results import MODULES, declared
from napari_retina.errors import RetinaError
from napari_retina.measures.columns import SEGMENT_MEASURES, with_both_units

Row = dict[str, Any]

IN_THE_TABLE = [result for result in map(declared, MODULES) if result.columns]
# The table starts with what people look for first.
FIRST_COLUMNS = (
    "file",
    "eye",
    "status",
    "quality",
    "cautions",
    *with_both_units(["avr", "crae_px", "crve_px"]),
    *with_both_units(["avr_uncertainty", "crae_uncertainty_px", "crve_uncertainty_px"]),
    "reasons",
    "state",
    "labels",
    "grader",
)
_LAST_COLUMNS = ("landmarks", "labels_from", "model", "decisions_from")
_OF_RESULTS = (column for result in IN_THE_TABLE for column in result.columns)
COLUMNS = tuple(dict.fromkeys([*FIRST_COLUMNS, *_OF_RESULTS, *_LAST_COLUMNS]))
SEGMENT_COLUMNS = ("file", *with_both_units(SEGMENT_MEASURES))


def row_of(analysis: Analysis) -> Row:
    """Every photograph has a row. What goes wrong with it is said in the row."""
    decisions = analysis.decisions
    who = {
        "state": decisions.state(is_segmented=False),
        "grader": decisions.grader,
        "decisions_from": analysis.decisions_from,
    }
    if decisions.verdict == "ungradable" and not analysis.problem:
        reason = decisions.why_ungradable or "no reason was given"
        return _filled({"file": analysis.name, "status": "ungradable", "reasons": reason, **who})
    figures: Row = {}
    try:
        if not analysis.problem and analysis.rejection:
            rejected = {"file": analysis.name, "status": "rejected", "reasons": analysis.rejection}
            return _filled(rejected | analysis.result("description") | who)
        analysis.check_is_measurable()
        for result in IN_THE_TABLE:
            figures |= analysis.result(result.name)
    except RetinaError as error:
        return failed_row(analysis.name, str(error))
    facts = {
        "file": analysis.name,
        "status": "incomplete" if figures["avr"] is None else "ok",
        "state": decisions.state(is_segmented=True),
        "landmarks": "placed" if decisions.has_placed_landmarks else "found",
    }
    return _filled(who | facts | provenance(analysis) | figures)


def failed_row(name: str, cause: str) -> Row:
    return _filled({"file": name, "status": "failed", "reasons": cause})


def segment_rows(analysis: Analysis) -> list[Row]:
    analysis.check_is_measurable()
    return [{"file": analysis.name, **segment} for segment in analysis.result("segments")]


def _filled(row: Row) -> Row:
    return dict.fromkeys(COLUMNS) | row
