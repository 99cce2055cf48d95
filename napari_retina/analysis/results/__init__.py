"""The table of a photograph's results. Each module declares the one of its name, as `RESULT`."""

from functools import cache
from importlib import import_module

from napari_retina.analysis.result import Result

MODULES = (
    "frame_field",
    "survey",
    "field",
    "quality",
    "description",
    "prediction",
    "doubt",
    "landmarks",
    "stated_pixel_size",
    "pixel_size",
    "measurement",
    "figures",
    "segments",
)


@cache
def declared(name: str) -> Result:
    """Import a result when it is first needed, so that a command loads only what it uses."""
    result = import_module(f"{__name__}.{name}").RESULT
    assert result.name == name, f"the result in {name}.py must be called {name}"
    return result
