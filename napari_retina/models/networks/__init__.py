"""The table of network architectures, which can be read without importing torch.

Each name in the table is a module of this package with a function `build(outputs, **options)`.
That returns a network with fresh weights, which maps (batch, channels, rows, cols) to logits of
shape (batch, outputs, rows, cols). The options are the switches in a model's design.
"""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from torch import nn


class Architecture(NamedTuple):
    """What must be known about a network without importing it."""

    size_multiple: int  # The network halves its input, whose sides must be a multiple of this.
    summary: str  # Users see this in the list of models.


ARCHITECTURES = {
    "compact": Architecture(32, "Arteries and veins; the fastest and the most accurate"),
    "avtoponet": Architecture(
        4, "Arteries and veins, drawn wide and unbroken (Juanco-Müller et al.)"
    ),
    "rfarn": Architecture(16, "Vessels without their types (Liu et al. 2021)"),
}


def build(architecture: str, outputs: int, options: dict[str, bool]) -> "nn.Module":
    """Import an architecture's module and build its network, with fresh weights."""
    module = import_module(f"{__name__}.{architecture}")
    return module.build(outputs, **options)
