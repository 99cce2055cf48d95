"""One row for each eye and visit."""

import pandas as pd

from napari_retina.study.retest import CHANGE_COLUMNS, changes
from napari_retina.study.visits import in_order, natural

KEYS = ["patient", "visit", "eye"]
GRADES = {"good": 0, "usable": 1, "reject": 2}
RULE = (
    "Of several photographs of one eye and visit, one gives all the figures: among those with an "
    "AVR, first one that does not seem to show the other eye, then one that a grader has marked "
    "done, then the best quality grade, and then the smallest uncertainty of AVR."
)


def shows_the_other_eye(table: pd.DataFrame) -> pd.Series:
    return (table["eye_in_picture"] != "") & (table["eye_in_picture"] != table["eye"])


def best_first(table: pd.DataFrame) -> pd.Index:
    """Order the photographs that have a patient by RULE."""
    merits = {
        "has_no_avr": table["avr"].isna(),
        "has_no_figures": table["status"] != "incomplete",
        "other_eye": shows_the_other_eye(table),
        "unapproved": table["state"] != "done",
        "grade": table["quality"].map(GRADES).astype(float),
        "uncertainty": table["avr_uncertainty"],
    }
    named = pd.DataFrame(merits)[table["patient"] != ""]
    return named.sort_values(list(merits), kind="stable").index


def eye_table(table: pd.DataFrame) -> pd.DataFrame:
    """Choose a photograph for each eye and visit, and compare it with that eye's first visit."""
    ranked = table.loc[best_first(table)]
    counts = ranked.groupby(KEYS)["file"].transform("size")
    eyes = ranked.assign(photograph_count=counts).drop_duplicates(KEYS)
    patients = sorted(set(eyes["patient"]), key=lambda patient: (natural(patient), patient))
    orders = {"patient": patients, "eye": ["right", "left", ""], "visit": in_order(eyes["visit"])}
    eyes = eyes.sort_values(
        list(orders), key=lambda column: pd.Index(orders[column.name]).get_indexer(column)
    ).reset_index(drop=True)

    # Two photographs of unknown side may well be of the two eyes.
    measured = eyes[eyes["avr"].notna() & (eyes["eye"] != "") & (eyes["visit"] != "")]
    # The difference from a misnamed photograph of the fellow eye is no change.
    same_eye = [measured["patient"], measured["eye"], shows_the_other_eye(measured)]
    visits_of_each = measured.index.to_series().groupby(same_eye)
    first = visits_of_each.transform("min")
    first = first[first != first.index]
    baseline = eyes.loc[first]
    compared = changes(baseline, eyes.loc[first.index])
    compared["baseline_visit"] = baseline["visit"].to_numpy()
    words = [name for name in compared if name.endswith(("_retest", "_visit"))]
    compared = compared.astype(dict.fromkeys(words, object)).reindex(eyes.index)
    eyes = eyes.join(compared.fillna(dict.fromkeys(words, "")))

    own = [name for name in table if name not in (*KEYS, "file")]
    split = own.index("check")
    added = ["baseline_visit", *CHANGE_COLUMNS, "photograph_count", "file"]
    return eyes[[*KEYS, *own[:split], *added, *own[split:]]]
