"""How well readings of the same things agree."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from napari_retina.errors import RetinaError

UPPER = 0.975  # Every interval is a two-sided one of 95%.
NORMAL_LIMIT = 1.96
FEWEST_PAIRS = 3


class Estimate(NamedTuple):
    """A figure with its 95% confidence interval."""

    value: float
    low: float
    high: float


UNKNOWN = Estimate(np.nan, np.nan, np.nan)


class BlandAltman(NamedTuple):
    """The mean difference, and the limits that 95% of the differences lie between."""

    bias: Estimate
    lower_limit: float
    upper_limit: float


def icc(ratings: ArrayLike) -> Estimate:
    """Compute the intraclass correlation for the absolute agreement of single ratings.

    This is ICC(2,1) of Shrout and Fleiss (1979), with two-way random effects.

    Parameters
    ----------
    ratings : array of shape (subjects, raters)
        Subjects with a missing rating are left out.

    Returns
    -------
    Estimate
        Its `value`, and the `low` and `high` ends of its 95% interval. They are NaN with fewer
        than three subjects, or if all ratings are the same.

    Examples
    --------
    >>> import napari_retina as retina
    >>> ratings = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8],
    ...            [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    >>> [round(figure, 2) for figure in retina.icc(ratings)]
    [0.29, 0.02, 0.76]
    """
    table = np.asarray(ratings, float)
    if table.ndim != 2 or table.shape[1] < 2:
        raise RetinaError("ratings need a row for each subject, and two or more columns")
    table = table[np.isfinite(table).all(axis=1)]
    n, k = table.shape
    if n < FEWEST_PAIRS or np.ptp(table) == 0:
        return UNKNOWN
    if not np.ptp(table, axis=1).any():
        return Estimate(1.0, 1.0, 1.0)

    # These are the mean squares of a two-way analysis of variance.
    subjects = k * table.mean(axis=1).var(ddof=1)
    raters = n * table.mean(axis=0).var(ddof=1)
    residuals = table - table.mean(axis=1, keepdims=True) - table.mean(axis=0) + table.mean()
    error = (residuals**2).sum() / ((n - 1) * (k - 1))

    with np.errstate(divide="ignore", invalid="ignore"):
        value = (subjects - error) / (subjects + (k - 1) * error + k * (raters - error) / n)
        # The degrees of freedom are Satterthwaite's approximation.
        of_raters = k * value * raters
        of_error = (n * (1 + (k - 1) * value) - k * value) * error
        spread = of_raters**2 / (k - 1) + of_error**2 / ((n - 1) * (k - 1))
        freedom = (of_raters + of_error) ** 2 / spread
        f_low, f_high = special.fdtri(n - 1, freedom, UPPER), special.fdtri(freedom, n - 1, UPPER)
        noise = k * raters + (k * n - k - n) * error
        low = n * (subjects - f_low * error) / (f_low * noise + n * subjects)
        high = n * (f_high * subjects - error) / (noise + n * f_high * subjects)
    return Estimate(float(value), float(low), float(high))


def mean_of(values: ArrayLike) -> Estimate:
    """Give the mean of the values that are there, with Student's interval."""
    known = np.asarray(values, float)
    known = known[np.isfinite(known)]
    if len(known) < FEWEST_PAIRS:
        return UNKNOWN._replace(value=float(known.mean())) if len(known) else UNKNOWN
    mean = float(known.mean())
    margin = float(special.stdtrit(len(known) - 1, UPPER) * known.std(ddof=1) / len(known) ** 0.5)
    return Estimate(mean, mean - margin, mean + margin)


def bland_altman(first: ArrayLike, second: ArrayLike) -> BlandAltman:
    """Describe the differences, which are the second reading less the first."""
    differences = np.asarray(second, float) - np.asarray(first, float)
    differences = differences[np.isfinite(differences)]
    bias = mean_of(differences)
    is_enough = len(differences) >= FEWEST_PAIRS
    margin = NORMAL_LIMIT * float(differences.std(ddof=1)) if is_enough else np.nan
    return BlandAltman(bias, bias.value - margin, bias.value + margin)
