"""The command that starts napari with the panel."""

import sys
from pathlib import Path
from typing import Annotated

import typer


def open_gui(
    path: Annotated[
        Path | None,
        typer.Argument(
            help="A photograph, a folder of them, or a project.", exists=True, show_default=False
        ),
    ] = None,
    project: Annotated[
        Path | None, typer.Option(help="Where to keep the work on a folder, if not inside it.")
    ] = None,
) -> None:
    """Start napari with the panel."""
    if sys.platform == "win32":
        # PyTorch's DLLs are reported to fail to load if Qt's are loaded first.
        import torch  # noqa: F401

    from napari_retina.gui.launch import launch

    launch(path, project)
