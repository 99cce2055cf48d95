"""The study's methods as a paragraph for a paper, from what its rows say was done."""

import re
from collections import Counter
from importlib.metadata import version

import pandas as pd

from napari_retina.analysis.analysis import code_version
from napari_retina.analysis.inputs import model_id
from napari_retina.measures.choosing import FEWEST_TRUNKS
from napari_retina.models.card import read_card
from napari_retina.models.catalog import LANDMARK_MODEL, model_path
from napari_retina.project.project import Project
from napari_retina.project.results import Options
from napari_retina.study.agreement import Agreement
from napari_retina.study.eyes import RULE
from napari_retina.study.retest import RETEST_ERRORS

LABELS = {
    "predicted": "were used as the model made them",
    "approved": "were approved unchanged by a grader",
    "corrected": "were corrected by a grader",
    "imported": "were imported from label files",
}
LEFT_OUT = {
    "rejected": "rejected by the automatic quality grade",
    "ungradable": "judged ungradable by a grader",
    "incomplete": "without an AVR",
    "failed": "that could not be processed",
}
SIZES = {
    "table": "a pixel size listed for each photograph",
    "DICOM": "the DICOM pixel spacing",
    "setting": "a pixel size of {sizes} µm",
    "disc estimate": "an assumed disc diameter of 1,800 µm",
}
WIDTHS = {
    "photograph": "fitted to the intensity profile across each vessel in the green channel",
    "mask": "taken from the labels",
}


def methods(
    project: Project,
    options: Options,
    table: pd.DataFrame,
    eyes: pd.DataFrame,
    agreement: Agreement | None,
) -> str:
    measured = table[table["status"] == "ok"]
    patients = f", of {eyes['patient'].nunique():,} patients" if len(eyes) else ""
    sentences = [
        f"Fundus photographs (n = {len(table):,}{patients}) were analysed with napari-retina "
        f"{version('napari-retina')} (analysis code {code_version()[:8]}; PyTorch "
        f"{version('torch')}, NumPy {version('numpy')}, scikit-image {version('scikit-image')}).",
        *_models(project, options, measured),
        *_selection(options, table, measured),
        f"Vessel widths were {WIDTHS[options.widths]}. The central retinal artery and vein "
        "equivalents (CRAE, CRVE) were computed by the formula of Knudtson et al. (2003) from the "
        "six widest arteries and veins between 0.5 and 1 disc diameter from the disc's margin, or "
        f"from equally many of each and at least {FEWEST_TRUNKS} where fewer were measurable, and "
        "the arteriole-to-venule ratio (AVR) as CRAE / CRVE.",
        _units(measured),
    ]
    if (eyes["photograph_count"] > 1).any():
        sentences.append(RULE)
    if eyes["avr_change"].count():
        sentences.append(
            "A change from an eye's first visit counted as exceeding the retest error if it was "
            f"over {RETEST_ERRORS['avr']:g} for AVR, {RETEST_ERRORS['crae']:g}% for CRAE or "
            f"{RETEST_ERRORS['crve']:g}% for CRVE (the repeatability in pairs of photographs from "
            "another clinic), and over 1.96 times the two photographs' combined standard error."
        )
    if agreement:
        first = (
            "the model" if (agreement.pairs["labels_first"] == "predicted").all() else "the first"
        )
        sentences.append(
            f"A second reading of {len(agreement.pairs):,} photographs was compared with {first} "
            "by the intraclass correlation for absolute agreement of single ratings, ICC(2,1) "
            "(Shrout and Fleiss 1979), with its 95% confidence interval, by the 95% limits of "
            "agreement (Bland and Altman 1986), and by the Dice coefficient of the labels."
        )
    return " ".join(sentences)


def _models(project: Project, options: Options, measured: pd.DataFrame) -> list[str]:
    segmentation, described = options.segmentation([project]), []
    for model in segmentation.models:
        card, checksum = read_card(model_path(model)), model_id(model).sha256[:12]
        # A set may be called "IDRiD, model-labelled".
        names = (re.sub(", (.*)", r" [\1]", one.name) for one in card.training_data)
        sets = ", ".join(dict.fromkeys(names))
        described.append(f"{card.name} (SHA-256 {checksum}; trained on {sets})")
    flips = ", averaged over four mirror images" if segmentation.flips else ""
    sentences = [
        f"Arteries and veins were segmented by the neural network {' and '.join(described)}{flips},"
        " and the optic disc was located by a second network "
        f"(SHA-256 {model_id(str(LANDMARK_MODEL)).sha256[:12]})."
    ]
    in_use = " + ".join(f"{one.name} ({one.sha256[:4]})" for one in segmentation.model_ids)
    in_use += ", best quality" if segmentation.flips else ""
    for model, count in Counter(measured["model"]).most_common():
        if model not in ("", in_use):
            sentences.append(f"The labels of {count:,} photographs started from {model} instead.")
    return sentences


def _selection(options: Options, table: pd.DataFrame, measured: pd.DataFrame) -> list[str]:
    statuses, labels = Counter(table["status"]), Counter(measured["labels"])
    left_out = [f"{statuses[key]:,} {words}" for key, words in LEFT_OUT.items() if statuses[key]]
    sentences = [f"We excluded {_listed(left_out)}." if left_out else "None was excluded."]
    if len(measured):
        kinds = [f"of {labels[key]:,} {words}" for key, words in LABELS.items() if labels[key]]
        sentences.append(f"Among the {len(measured):,} included, the labels {_listed(kinds)}.")
    if overruled := (measured["quality"] == "reject").sum():
        by = "as the check was turned off" if options.force else "on a grader's judgement"
        sentences.append(f"{overruled:,} were included despite their quality grade, {by}.")
    by_hand = {
        "placed the disc or fovea in": measured["landmarks"] == "placed",
        "left out vessels in": measured["left_out_count"] > 0,
        "set widths in": measured["placed_width_count"] > 0,
    }
    steps = [f"{words} {rows.sum():,}" for words, rows in by_hand.items() if rows.any()]
    return [*sentences, f"A grader {_listed(steps)}."] if steps else sentences


def _units(measured: pd.DataFrame) -> str:
    sources = Counter(measured["pixel_size_from"])
    settings = measured["pixel_size_um"][measured["pixel_size_from"] == "setting"]
    sizes = " or ".join(f"{size:g}" for size in sorted(set(settings)))
    ways = [
        f"{SIZES[key].format(sizes=sizes)} (n = {sources[key]:,})" for key in SIZES if sources[key]
    ]
    if not ways:
        return "No pixel size was known, so CRAE and CRVE are in pixels."
    unknown = measured["pixel_size_um"].isna().sum()
    rest = f"; {unknown:,} had no pixel size" if unknown else ""
    return f"Widths were converted to micrometres by {_listed(ways)}{rest}."


def _listed(parts: list[str]) -> str:
    return parts[0] if len(parts) == 1 else f"{', '.join(parts[:-1])} and {parts[-1]}"
