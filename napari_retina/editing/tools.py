"""The table of click tools, in the order in which the panel shows them.

To add a tool, write a module in `gestures/` that ends with `TOOL = Tool(...)`, and name it here.
"""

from importlib import import_module

from napari_retina.editing.tool import Tool

MODULES = (
    "relabel",
    "swap",
    "remove",
    "connect",
    "trace",
    "type_brush",
)


def _load(module: str) -> Tool:
    return import_module(f"napari_retina.editing.gestures.{module}").TOOL


TOOLS: dict[str, Tool] = {tool.name: tool for tool in map(_load, MODULES)}
