"""How a result of a photograph is declared."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, get_type_hints

from pydantic import TypeAdapter


class Codec(NamedTuple):
    encode: Callable[[Any], bytes]
    decode: Callable[[bytes], Any]


@dataclass(frozen=True)
class Result:
    """A function whose parameters name all that it depends on, so that its key misses nothing.

    A parameter is `photograph`, `labels`, one of `SETTINGS` in analysis.py, a field of `Decisions`,
    or another result. One called `progress` gets a function to report to.
    """

    name: str
    compute: Callable[..., Any]
    columns: tuple[str, ...] = ()  # It returns a dict with these keys, which join the table.
    is_cached: bool = True  # If not, it is kept in memory only.
    is_large: bool = False  # A run over a cohort reads such a result from the cache, but adds none.
    own_codec: Codec | None = None  # By default it is stored as JSON, by its return annotation.

    @cached_property
    def needs(self) -> tuple[str, ...]:
        return tuple(inspect.signature(self.compute).parameters)

    @cached_property
    def codec(self) -> Codec:
        if self.own_codec:
            return self.own_codec
        adapter = TypeAdapter(get_type_hints(self.compute)["return"])
        return Codec(adapter.dump_json, adapter.validate_json)
