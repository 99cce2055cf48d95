"""The table of tools and of commands for the whole photograph, in the panel's order.

To add one, write a module in `gestures/` that ends with `TOOL = Tool(...)`, and name it here.
"""

from importlib import import_module

from napari_retina.editing.tool import Tool

MODULES = (
    "relabel",
    "swap",
    "type_brush",
    "connect",
    "trace",
    "threshold",
    "remove",
    "cut",
    "mark_unknown",
    "width",
    "fit",
    "remove_specks",
    "fit_all",
)

# These draw a new vessel, so they follow "As joined" and the keys for thinner and thicker.
DRAWING = ("connect", "trace")


def _load(module: str) -> Tool:
    return import_module(f"napari_retina.editing.gestures.{module}").TOOL


TOOLS: dict[str, Tool] = {tool.name: tool for tool in map(_load, MODULES)}
