"""A setting is declared once, as an annotation, for the panel's forms and for checking."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, ParamSpec, TypeVar, get_origin

from napari_retina.errors import RetinaError

P = ParamSpec("P")
T = TypeVar("T")


def between(low: float, high: float, step: float, tooltip: str) -> dict[str, Any]:
    """Declare a setting's range, as metadata for `Annotated` that magicgui understands."""
    return {"min": low, "max": high, "step": step, "tooltip": tooltip}


def settings_of(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """Return those of a function's parameters that are declared as settings, by name."""
    return {
        name: parameter
        for name, parameter in inspect.signature(function).parameters.items()
        if get_origin(parameter.annotation) is Annotated
    }


def checked(function: Callable[P, T]) -> Callable[P, T]:
    """Make a function refuse any setting that is outside its range."""

    @functools.wraps(function)
    def checking(*args: P.args, **kwargs: P.kwargs) -> T:
        given = inspect.signature(function).bind(*args, **kwargs).arguments
        for name, parameter in settings_of(function).items():
            check_setting(parameter, given.get(name, parameter.default))
        return function(*args, **kwargs)

    return checking


def check_setting(parameter: inspect.Parameter, value: float) -> None:
    """Refuse a value that is outside the range that its parameter declares."""
    limits = parameter.annotation.__metadata__[0]
    if not limits["min"] <= value <= limits["max"]:
        raise RetinaError(
            f"{parameter.name} must be between {limits['min']} and {limits['max']}, not {value}"
        )
