"""The data dictionary: what each column of each table holds. Measures describe themselves."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from napari_retina.measures.columns import micrometre_twin
from napari_retina.measures.table import PHOTOGRAPH_MEASURES, ZONE_MEASURES
from napari_retina.measures.vasculature import GROUPS
from napari_retina.measures.zones import RINGS, ZONES
from napari_retina.study.eyes import RULE
from napari_retina.study.retest import TITLES, change_columns

DICTIONARY_COLUMNS = ("column", "title", "type", "unit", "meaning")
# The first ending that a column's name has gives its unit.
UNITS = {
    "_per_px": "1/px",
    "_per_um": "1/µm",
    "_px": "px",
    "_um": "µm",
    "_deg": "degrees",
    "_share": "share, 0 to 1",
    "_percent": "%",
    "field_diameter": "px",
}
VESSELS = {"artery": "arteries", "vein": "veins", "vessel": "all vessels"}
ZONE_WORDS = {"field": "whole field", "zone_b": "zone B", "zone_c": "zone C"}


class Column(NamedTuple):
    title: str
    meaning: str


TEXTS = {
    "file": Column("File", "The photograph's path below the folder that was measured."),
    "patient": Column("Patient", "From the path or from your table, and never from DICOM."),
    "visit": Column("Visit", "From the path or from your table."),
    "eye": Column("Eye", "left or right: as named, or else from DICOM, or else from the picture."),
    "eye_from": Column("Eye from", "name, picture, or DICOM if the picture does not say so."),
    "eye_in_picture": Column("Eye in picture", "The eye that it looks like. Empty if unsure."),
    "status": Column(
        "Status",
        "ok; incomplete without an AVR; rejected for its quality; ungradable by a person; failed.",
    ),
    "quality": Column("Quality", "The automatic grade: good, usable or reject."),
    "quality_cause": Column("Cause of grade", "Why the grade is not good."),
    "cautions": Column("Cautions", "What weakens the AVR, although it could be made."),
    "check": Column("Check because", "Why the photograph is flagged. Empty if it is not."),
    "reasons": Column("Why figures are missing", "The cause, or the grader's reason."),
    "state": Column("State", "new, segmented, in progress, done or ungradable."),
    "labels": Column("Labels", "predicted, approved, corrected, imported or given."),
    "labels_from": Column("Labels from", "The label file, their last editor, or the model."),
    "grader": Column("Grader", "Who gave the verdict, or else who last edited the labels."),
    "model": Column("Model", "The model that made the labels, or that they started from."),
    "decisions_from": Column("Decisions from", "project, draft, or a copy of the photograph."),
    "landmarks": Column("Disc and fovea", "found by the model, or placed by a person."),
    "centred_on": Column("Centred on", "disc or macula. Empty if neither is near the middle."),
    "pixel_size_from": Column(
        "Pixel size from", "table, DICOM, setting, disc estimate or refused."
    ),
    "widths_from": Column("Widths from", "photograph, or the mask of the labels."),
    "baseline_visit": Column("Baseline", "The eye's first visit with an AVR. Changes are from it."),
    "type": Column("Type", "The segment's type of vessel."),
    "zones": Column("Zones", "The zones that the segment runs through."),
    "used_in": Column("Used in", "crae or crve, if the segment gives a width to it."),
    "left_out": Column("Left out", "Whether a person has left the segment out."),
    "measure": Column("Measure", "The column that the two graders are compared on."),
    "statistic": Column("Statistic", "ICC(2,1) for absolute agreement, or the mean of a score."),
    "labels_first": Column("First grader's labels", "predicted, approved, corrected or imported."),
}
NUMBERS = {
    "quality_score": Column("Quality score", "From 0 to 1: usable from 0.4, and good from 0.7."),
    "check_score": Column("Check score", "The highest is checked first. From 1 it is flagged."),
    "field_diameter": Column("Field diameter", "Of the field of view, for an ordinary camera."),
    "pixel_size_um": Column("Pixel size", "The size of a pixel on the retina."),
    "left_out_count": Column("Places left out", "How many places a person has clicked away."),
    "placed_width_count": Column("Widths set by hand", "How many widths a person has set."),
    "photograph_count": Column("Photographs", f"How many this eye and visit has. {RULE}"),
    "segment": Column("Segment", "Its number within the photograph."),
    "x": Column("x", "The column of a point on the segment, in pixels from the left."),
    "y": Column("y", "The row of that point, in pixels from the top."),
    "length_px": Column("Length", "Along the segment's centreline."),
    "calibre_px": Column("Calibre", "The segment's mean width."),
    "arc_chord_ratio": Column("Arc/chord", "The segment's length over its chord."),
    "tortuosity_density_per_px": Column("Tortuosity density", "Grisan's, of the segment."),
    "pair_count": Column("Pairs", "How many photographs have this figure from both graders."),
    "value": Column("Value", "Of the statistic."),
    "value_low": Column("From", "The lower end of its 95% confidence interval."),
    "value_high": Column("To", "The upper end of its 95% confidence interval."),
    "bias": Column("Bias", "The mean of the second grader's figure less the first one's."),
    "bias_low": Column("Bias from", "The lower end of its 95% confidence interval."),
    "bias_high": Column("Bias to", "The upper end of its 95% confidence interval."),
    "lower_limit": Column("Lower limit", "Of agreement: the bias less 1.96 standard deviations."),
    "upper_limit": Column("Upper limit", "Of agreement: the bias plus 1.96 standard deviations."),
    "vessel_dice": Column("Overlap of vessels", "The Dice coefficient of all vessel pixels."),
    "av_dice": Column("Overlap by type", "The mean of the arteries' and the veins' Dice."),
    "av_accuracy": Column("Same type", "The share of common vessel pixels with the same type."),
}


def _add_measures() -> None:
    for whole in PHOTOGRAPH_MEASURES:
        NUMBERS[whole.name] = Column(whole.title, whole.meaning or f"{whole.title}.")
    for vessels, zone, measure in product(GROUPS, ZONES, ZONE_MEASURES):
        meaning = f"{measure.meaning} Of {VESSELS[vessels]} in the whole field of view."
        if zone in RINGS:
            ring = "{} to {} disc radii from the disc's centre".format(*RINGS[zone])
            meaning = f"{measure.meaning} Of {VESSELS[vessels]} in {ZONE_WORDS[zone]}, {ring}."
        title = f"{measure.title}, {VESSELS[vessels]}, {ZONE_WORDS[zone]}"
        NUMBERS[measure.column(vessels, zone)] = Column(title, meaning.strip())
    for name, column in list(NUMBERS.items()):
        if twin := micrometre_twin(name):
            NUMBERS[twin] = Column(column.title, f"{column.meaning} Empty without a pixel size.")


def _add_changes() -> None:
    for measure, title in TITLES.items():
        change, error, exceeds = change_columns(measure)
        NUMBERS[change] = Column(
            f"Change of {title}", "Since the baseline. Empty if the scales cannot be compared."
        )
        NUMBERS[error] = Column(
            f"Retest error of {title}", "Retaking a photograph changes it by less, 19 times in 20."
        )
        TEXTS[exceeds] = Column(
            "Beyond retest", f"yes if the change of {title} exceeds its retest error."
        )


_add_measures()
_add_changes()
TEXT_COLUMNS = set(TEXTS)


def is_whole_number(name: str) -> bool:
    return name.endswith("_count") or name == "segment"


def unit_of(name: str) -> str:
    return next((unit for ending, unit in UNITS.items() if name.endswith(ending)), "")


def title_of(name: str) -> str:
    """Give a column's title for people, with its unit."""
    unit = unit_of(name).partition(",")[0]
    return f"{described(name).title} ({unit})" if unit else described(name).title


def described(name: str) -> Column:
    measure, _, grader = name.rpartition("_")
    if grader in ("first", "second") and measure in NUMBERS:
        title, meaning = NUMBERS[measure]
        return Column(f"{title}, {grader} grader", meaning)
    return TEXTS.get(name) or NUMBERS.get(name) or Column(name, "")


def dictionary_rows(columns: Iterable[str]) -> list[dict[str, str]]:
    rows = []
    for name in columns:
        kind = "text" if name in TEXTS else "integer" if is_whole_number(name) else "number"
        unit = unit_of(name.removesuffix("_first").removesuffix("_second"))
        title, meaning = described(name)
        rows.append(
            {"column": name, "title": title, "type": kind, "unit": unit, "meaning": meaning}
        )
    return rows
