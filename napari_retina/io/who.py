"""Whose eye a photograph shows and when, as its path says."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from napari_retina.errors import RetinaError

# OI is the Spanish "ojo izquierdo".
EYES = {
    **dict.fromkeys(["right", "od", "re", "r"], "right"),
    **dict.fromkeys(["left", "os", "oi", "le", "l"], "left"),
}
EYE_WORDS = "OD, OS, OI, R, L, RE, LE, right or left"
EXAMPLE = "{patient}/{visit}/{eye}_*"
MOST_FREE_PARTS = 6  # With many more, matching a long name could take minutes.

EXPRESSIONS = {
    "{patient}": r"(?P<patient>[^/]+?)",
    "{visit}": r"(?P<visit>[^/]+?)",
    # The L in "colour" names no eye.
    "{eye}": rf"(?<![^\W\d_])(?P<eye>{'|'.join(EYES)})(?![^\W\d_])",
    "**/": r"(?:[^/]+/)*",
    "*": r"[^/]*?",
}
TOKEN = re.compile(r"(\{[^{}]*\}|\*\*/|\*+)")
EXTENSION = r"(?:\.[a-z][a-z0-9]{1,4})?"


class Who(NamedTuple):
    """Each part is empty if it is not known."""

    patient: str = ""
    visit: str = ""
    eye: str = ""

    def completed_by(self, other: "Who") -> "Who":
        return Who(*(own or theirs for own, theirs in zip(self, other, strict=True)))


def parse_eye(text: str) -> str:
    """Read "left" or "right" from a table's cell, such as "O.D." or "Left eye"."""
    word = re.sub(r"[\s.]|eye", "", text.casefold())
    if word not in EYES:
        raise RetinaError(f"'{text}' names no eye; write {EYE_WORDS}")
    return EYES[word]


@dataclass(frozen=True)
class NamePattern:
    """A pattern for the end of a path. Each part of it takes as little as it can."""

    text: str

    def __post_init__(self) -> None:
        _ = self._expression  # A bad pattern is refused at once.

    def read(self, path: str) -> Who:
        """Read a path with forward slashes. One that does not fit gives nothing."""
        found = self._expression.search(path)
        if found is None:
            return Who()
        parts = found.groupdict()
        patient, visit, eye = (parts.get(name, "").strip() for name in Who._fields)
        return Who(patient, visit, EYES.get(eye.casefold(), ""))

    @cached_property
    def _expression(self) -> re.Pattern[str]:
        pieces = TOKEN.split(self.text.strip().replace("\\", "/").removeprefix("./").lstrip("/"))
        tokens = ["*" if set(token) == {"*"} else token.lower() for token in pieces[1::2]]
        between = pieces[::2]
        _check(tokens, between)
        expression = re.escape(between[0])
        for token, literal in zip(tokens, between[1:], strict=True):
            expression += EXPRESSIONS[token] + re.escape(literal)
        if expression.endswith("/"):
            expression += EXPRESSIONS["*"]
        return re.compile(rf"(?:^|/){expression}{EXTENSION}\Z", re.IGNORECASE)


def _check(tokens: list[str], between: list[str]) -> None:
    fields = [token for token in tokens if token.startswith("{")]
    if set(tokens) - set(EXPRESSIONS) or re.search("[{}]", "".join(between)):
        raise RetinaError("a pattern knows only {patient}, {visit} and {eye} in braces")
    if not fields:
        raise RetinaError(f"a pattern needs {{patient}}, {{visit}} or {{eye}}, as in {EXAMPLE}")
    if len(set(fields)) < len(fields):
        raise RetinaError("a pattern may name each part only once; write * for the repetition")
    if len(tokens) > MOST_FREE_PARTS + 1:
        raise RetinaError(f"a pattern may have {MOST_FREE_PARTS + 1} braces and stars at most")
    for first, gap, second in zip(tokens, between[1:], tokens[1:], strict=False):
        if not gap and not {first, second} & {"{eye}", "**/"}:
            raise RetinaError(f"nothing says where {first} ends and {second} starts")
