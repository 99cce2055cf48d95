"""How two photographs of one eye differ, and whether retaking a photograph would explain it."""

import numpy as np
import pandas as pd

from napari_retina.study.statistics import NORMAL_LIMIT

TITLES = {"avr": "AVR", "crae": "CRAE", "crve": "CRVE"}
# Of the differences between two photographs of one eye, 95% are smaller than these. That of AVR is
# a plain difference, and the others are in percent. `benchmarks/study.py` measures them.
RETEST_ERRORS = {"avr": 0.074, "crae": 11.8, "crve": 8.7}
# Pixels of two photographs are taken for equally large if these lengths differ by less.
SAME_SCALE = {"field_diameter": 0.03, "disc_radius_px": 0.2}
NO_SCALE = "the two photographs differ in scale, and have no pixel sizes"


def change_columns(measure: str) -> tuple[str, str, str]:
    """Name the columns of a measure's change, its retest error, and whether it exceeds that."""
    unit = "" if measure == "avr" else "_percent"
    return f"{measure}_change{unit}", f"{measure}_retest_error{unit}", f"{measure}_exceeds_retest"


CHANGE_COLUMNS = tuple(column for measure in TITLES for column in change_columns(measure))


def changes(earlier: pd.DataFrame, later: pd.DataFrame) -> pd.DataFrame:
    """Compare the rows of two tables one by one. The result has the index of the later one.

    The retest error is that of an ordinary pair, or more if these two are less certain.
    """
    columns: dict[str, np.ndarray] = {}
    for measure in TITLES:
        if measure == "avr":
            change = later["avr"].to_numpy() - earlier["avr"].to_numpy()
            errors = [one["avr_uncertainty"].to_numpy() for one in (earlier, later)]
        else:
            change = 100 * (_ratio(earlier, later, f"{measure}_px") * _zoom(earlier, later) - 1)
            errors = [_error_in_percent(one, measure) for one in (earlier, later)]
        limit = np.fmax(RETEST_ERRORS[measure], NORMAL_LIMIT * np.hypot(*errors))
        limit[np.isnan(change)] = np.nan
        exceeds = np.select([abs(change) > limit, abs(change) <= limit], ["yes", "no"], "")
        columns |= dict(zip(change_columns(measure), (change, limit, exceeds), strict=True))
    return pd.DataFrame(columns, later.index)


def _ratio(earlier: pd.DataFrame, later: pd.DataFrame, column: str) -> np.ndarray:
    return later[column].to_numpy() / earlier[column].to_numpy()


def _error_in_percent(rows: pd.DataFrame, measure: str) -> np.ndarray:
    return 100 * (rows[f"{measure}_uncertainty_px"] / rows[f"{measure}_px"]).to_numpy()


def _zoom(earlier: pd.DataFrame, later: pd.DataFrame) -> np.ndarray:
    """Give the later pixel's size over the earlier one's, or NaN if that is not known."""
    is_alike = np.all(
        [abs(_ratio(earlier, later, name) - 1) < most for name, most in SAME_SCALE.items()], axis=0
    )
    zoom = _ratio(earlier, later, "pixel_size_um")
    # Two estimates from one disc differ only by their errors, if the camera is the same.
    sources = [one["pixel_size_from"].to_numpy() for one in (earlier, later)]
    is_stated = ~np.isnan(zoom) & (sources[0] != "disc estimate") & (sources[1] != "disc estimate")
    return np.where(is_alike & ~is_stated, 1, zoom)
