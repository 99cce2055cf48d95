"""Patients and visits that are written in more than one way."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping

from napari_retina.io.who import Who
from napari_retina.study.visits import has_doubtful_order, same_visits

ACCENTS = re.compile("[\u0300-\u036f]")


def spelled_alike(who: Mapping[str, Who]) -> dict[str, Who]:
    """Write each visit in its commonest way, so that "Month 6" and "month6" are one visit.

    A Mac may store an accent apart from its letter, which looks the same but would never join.
    """
    counts = Counter(one.visit for one in who.values())
    commonest: dict[tuple[str, ...], str] = {}
    visits = {}
    for visit in sorted(counts, key=lambda visit: (-counts[visit], visit)):
        composed = _composed(visit)
        words = tuple(re.findall(r"\d+|[^\d\s_]+", composed.casefold()))
        visits[visit] = commonest.setdefault(words, composed)
    return {
        name: Who(_composed(one.patient), visits[one.visit], one.eye) for name, one in who.items()
    }


def notes_on_spellings(who: Collection[Who]) -> list[str]:
    """Name those that may be the same, but that only a person can tell to be so."""
    notes, visits = [], {one.visit for one in who}
    if has_doubtful_order(visits):
        notes.append("the visits' dates may be in the wrong order; write them like 2024-01-31")
    spellings: dict[str, str] = {}
    twins = []
    for patient in sorted({one.patient for one in who} - {""}):
        other = spellings.setdefault(_bare(patient), patient)
        if other != patient:
            twins.append((other, patient))
    for kind, pairs in {"patients": twins, "visits": same_visits(visits)}.items():
        if pairs:
            more = f", and so do {len(pairs) - 1} more such pairs" if len(pairs) > 1 else ""
            notes.append(f"{pairs[0][0]} and {pairs[0][1]} count as two {kind}{more}")
    return notes


def plain(text: str) -> str:
    """Leave out letter case and accents."""
    return ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _bare(patient: str) -> str:
    """Leave out letter case, accents, spaces, dashes and the zeros before a number."""
    words = re.findall(r"\d+|[^\W\d_]+", plain(patient))
    return " ".join(word.lstrip("0") or "0" for word in words) or patient
