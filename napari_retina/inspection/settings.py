"""A setting is declared once, as an annotation, for the panel's forms and for checking."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, ParamSpec, TypeVar, get_origin

from napari_retina.errors import RetinaError

P = ParamSpec("P")
T = TypeVar("T")


def between(low: float, high: float, step: float, tooltip: str) -> dict[str, Any]:
    """Metadata for `Annotated`, in magicgui's terms."""
    return {"min": low, "max": high, "step": step, "tooltip": tooltip}


def settings_of(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(function).parameters
    return {name: p for name, p in parameters.items() if get_origin(p.annotation) is Annotated}


def checked(function: Callable[P, T]) -> Callable[P, T]:
    """Refuse a setting outside its range."""

    @functools.wraps(function)
    def checking(*args: P.args, **kwargs: P.kwargs) -> T:
        given = inspect.signature(function).bind(*args, **kwargs).arguments
        for name, parameter in settings_of(function).items():
            check_setting(parameter, given.get(name, parameter.default))
        return function(*args, **kwargs)

    return checking


def check_setting(parameter: inspect.Parameter, value: float) -> None:
    limits = parameter.annotation.__metadata__[0]
    if not limits["min"] <= value <= limits["max"]:
        raise RetinaError(
            f"{parameter.name} must be between {limits['min']} and {limits['max']}, not {value}"
        )
