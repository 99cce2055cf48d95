"""Which photographs to check first, and why."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from napari_retina.imaging.quality import LEAST_GOOD_SCORE
from napari_retina.study.eyes import KEYS, best_first, shows_the_other_eye
from napari_retina.study.retest import TITLES, change_columns, changes

OUTLIER_DEVIATIONS = 3
FEWEST_FOR_OUTLIERS = 20
MAD_TO_DEVIATION = 1.4826
LOW_QUALITY_SCORE = 0.5
HIGH_AVR_UNCERTAINTY = 0.05
STRONGEST = 3  # One extreme sign must not outweigh several that agree.


class Sign(NamedTuple):
    """Something that speaks against a row. From a strength of 1 the photograph is flagged."""

    strengths: np.ndarray
    words: Callable[[int], str]  # It is given the row's number.


def checks(table: pd.DataFrame) -> tuple[list[str], np.ndarray]:
    """Give each row its flags in words and a score, which is at least 1 exactly if it has any.

    The score is the sum of the strengths of its flags, or without any that of its strongest sign.
    """
    signs = [*_other_eye(table), *_pairs(table), *_outliers(table), *_doubts(table)]
    strengths = np.clip(np.nan_to_num([sign.strengths for sign in signs]), 0, STRONGEST)
    strengths[:, (table["status"] == "ungradable").to_numpy()] = 0
    is_flag = strengths >= 1
    flags: list[list[str]] = [[] for _ in range(len(table))]
    for sign, rows in zip(signs, is_flag, strict=True):
        for row in np.flatnonzero(rows).tolist():
            flags[row].append(sign.words(row))
    scores = np.maximum((strengths * is_flag).sum(axis=0), strengths.max(axis=0))
    return ["; ".join(words) for words in flags], scores


def _other_eye(table: pd.DataFrame) -> Iterator[Sign]:
    source, eye, seen = (table[name].to_numpy() for name in ("eye_from", "eye", "eye_in_picture"))
    yield Sign(
        STRONGEST * shows_the_other_eye(table).to_numpy(),
        lambda row: f"the {source[row]} says {eye[row]} eye, but it looks like a {seen[row]} eye",
    )


def _pairs(table: pd.DataFrame) -> Iterator[Sign]:
    """Compare each photograph with the best of its eye and visit. Either may be the wrong one."""
    ranked = table.loc[best_first(table), [*KEYS, "avr"]]
    ranked = ranked[ranked["avr"].notna() & (ranked["eye"] != "")]
    best = ranked.index.to_series().groupby([ranked[key] for key in KEYS]).transform("first")
    best = best[best != best.index]
    compared = changes(table.loc[best], table.loc[best.index])
    columns = [change_columns(measure) for measure in TITLES]
    sizes = compared[[change for change, _, _ in columns]].abs().to_numpy()
    excess = np.nan_to_num(sizes / compared[[limit for _, limit, _ in columns]].to_numpy())

    strengths, pair_of = np.zeros(len(table)), np.zeros(len(table), int)
    firsts, seconds, files = best.to_numpy(), best.index.to_numpy(), table["file"].to_numpy()
    worst = excess.max(axis=1)
    for pair in np.argsort(worst):  # A photograph's worst pair is written last.
        for row in (firsts[pair], seconds[pair]):
            strengths[row], pair_of[row] = worst[pair], pair

    def words(row: int) -> str:
        pair = pair_of[row]
        measure = excess[pair].argmax()
        title, size = list(TITLES.values())[measure], sizes[pair, measure]
        amount = f"{size:.2f}" if title == "AVR" else f"{size:.0f}%"
        other = files[firsts[pair] if row == seconds[pair] else seconds[pair]]
        return f"{title} differs by {amount} from {other}, of the same eye and visit"

    yield Sign(strengths, words)


def _outliers(table: pd.DataFrame) -> Iterator[Sign]:
    # As shares of the field, widths from cameras with more and fewer pixels can be compared.
    yield _outlier("AVR", table["avr"])
    yield _outlier("CRAE", table["crae_px"] / table["field_diameter"])
    yield _outlier("CRVE", table["crve_px"] / table["field_diameter"])
    yield _outlier("vessel density", table["vessel_field_density_share"])


def _outlier(title: str, column: pd.Series) -> Sign:
    median = column.median() if column.count() >= FEWEST_FOR_OUTLIERS else np.nan
    deviation = MAD_TO_DEVIATION * (column - median).abs().median() if median > 0 else np.nan
    offsets = column.to_numpy() - median

    def words(row: int) -> str:
        side = "above" if offsets[row] > 0 else "below"
        return f"{title} is an outlier, {abs(offsets[row]) / median:.0%} {side} the study's median"

    return Sign(abs(offsets) / (OUTLIER_DEVIATIONS * deviation or np.nan), words)


def _doubts(table: pd.DataFrame) -> Iterator[Sign]:
    uncertainty, status = table["avr_uncertainty"].to_numpy(), table["status"].to_numpy()
    cause, reasons = table["quality_cause"].to_numpy(), table["reasons"].to_numpy()
    yield Sign(
        uncertainty / HIGH_AVR_UNCERTAINTY,
        lambda row: f"AVR is uncertain, at ± {uncertainty[row]:.3f}",
    )
    # A rejected photograph misleads nobody, so it comes after those with doubtful figures.
    shortfall = LEAST_GOOD_SCORE - table["quality_score"].to_numpy()
    poorness = shortfall / (LEAST_GOOD_SCORE - LOW_QUALITY_SCORE)
    yield Sign(
        np.where(status == "rejected", 0, poorness), lambda row: f"low quality, as {cause[row]}"
    )
    yield Sign(1.0 * (status == "rejected"), lambda row: f"rejected, as {reasons[row]}")
    yield Sign(1.0 * (status == "incomplete"), lambda _: "it has no AVR")
    yield Sign(STRONGEST * (status == "failed"), lambda _: "it could not be measured")
