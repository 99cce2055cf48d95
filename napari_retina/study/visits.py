"""The order of a study's visits, from their names."""

import re
from collections.abc import Collection
from itertools import pairwise

FIRST_VISITS = ("screening", "baseline", "bl", "pre", "before")
DAYS = {"d": 1, "w": 7, "m": 30.4, "y": 365}
UNIT = r"(d|days?|w|wk|weeks?|m|mo|months?|y|yr|years?)"
SPAN = re.compile(rf"{UNIT}[\W_]*(\d+)|(\d+)[\W_]*{UNIT}")
# In "day-7" the dash only separates, but in "day -7" it counts back from the baseline.
SPAN_BEFORE = re.compile(rf"{UNIT}[ _]+[-−](\d+)|[-−](\d+)[ _]*{UNIT}")
AFTER_SCREENING = 0.5  # This is a place among the `FIRST_VISITS`.
YEAR_LAST = re.compile(r"(\d\d?)[./_-](\d\d?)[./_-](\d{4})")
SHORT_YEAR = re.compile(r"\d\d?[./_-]\d\d?[./_-]\d\d")
MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# The groups are the day before the month, the month, the day after it, and the year.
NAMED_MONTH = re.compile(
    rf"(\d\d?)?[\W_]*({'|'.join(MONTH_NAMES)})[a-z]*[\W_]*(?:(\d\d?)[\W_]+)?(\d{{4}})"
)
MONTHS = 12


def in_order(visits: Collection[str]) -> list[str]:
    """Put a baseline first, then spans such as "6 months" and dates, then the rest by number."""
    is_month_first = _is_month_first(visits)
    return sorted(set(visits), key=lambda visit: (_place(visit, is_month_first), visit))


def same_visits(visits: Collection[str]) -> list[tuple[str, str]]:
    """List the pairs that no order tells apart, such as "V1" and "V01" or "M6" and "6 months"."""
    is_month_first = _is_month_first(visits)
    return [
        (one, other)
        for one, other in pairwise(in_order(visits))
        if _place(one, is_month_first) == _place(other, is_month_first)
    ]


def has_doubtful_order(visits: Collection[str]) -> bool:
    """Whether its dates could be read in another way, which may give another order."""
    if sum(bool(SHORT_YEAR.fullmatch(visit)) for visit in set(visits)) > 1:
        return True
    dates = _dates(set(visits))
    if any(max(int(date[1]), int(date[2])) > MONTHS for date in dates):
        return False
    day_first = sorted(dates, key=lambda date: _place(date[0], False))
    return day_first != sorted(dates, key=lambda date: _place(date[0], True))


def natural(text: str) -> list[str | int]:
    """Give a key by which "visit 2" comes before "visit 10"."""
    parts = re.split(r"(\d{1,18})", text.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def _dates(visits: Collection[str]) -> list[re.Match[str]]:
    return [date for date in map(YEAR_LAST.fullmatch, visits) if date]


def _is_month_first(visits: Collection[str]) -> bool:
    return any(int(date[2]) > MONTHS for date in _dates(visits))


def _days(span: re.Match[str]) -> float:
    return int(span[2] or span[3]) * DAYS[(span[1] or span[4])[0]]


def _place(visit: str, is_month_first: bool) -> tuple[int, object]:
    text = visit.casefold()
    word = re.split(r"[\W_\d]", text.replace("preop", "pre"))[0]
    if word in FIRST_VISITS:
        return 0, (FIRST_VISITS.index(word), natural(text.removeprefix(word)))
    if span := SPAN_BEFORE.fullmatch(text):
        return 0, (AFTER_SCREENING, -_days(span))
    if span := SPAN.fullmatch(text):
        return 1, _days(span)
    if date := YEAR_LAST.fullmatch(text):
        month, day = (date[1], date[2]) if is_month_first else (date[2], date[1])
        text = f"{date[3]}-{month}-{day}"
    elif date := NAMED_MONTH.fullmatch(text):
        text = f"{date[4]}-{MONTH_NAMES.index(date[2]) + 1}-{date[1] or date[3] or 0}"
    # A photograph without a visit must not become the baseline of those that have one.
    return (2, natural(text)) if text else (3, 0)
