"""Opening one photograph, from a file or from a layer. It opens in its project, if it has one."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from napari.layers import Image

from napari_retina.errors import RetinaError, naming
from napari_retina.gui.workspace.dialogs import ask_for_file
from napari_retina.gui.workspace.napari_internals import read_as_we_would
from napari_retina.gui.workspace.workspace import Workspace
from napari_retina.io.images import as_photograph
from napari_retina.progress import Progress
from napari_retina.project.library import Library
from napari_retina.project.lookup import Lookup


class Opener:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.task = workspace.new_task()

    def ask_and_open(self) -> None:
        path = ask_for_file(self.workspace, "Open a photograph")
        if path:
            self.open_file(path)

    def open_file(self, path: Path) -> None:
        project = self.workspace.project

        def read(progress: Progress) -> Lookup:
            with naming(path.name):
                lookup = Library(for_a_window=True).look_up(path, project)
                if lookup.file_problem:
                    raise RetinaError(lookup.file_problem)
                _ = lookup.photograph.pixels
                return lookup

        self.task.start(read, self._show)

    def use_layer(self, layer: Image) -> None:
        """Make an image layer the photograph that is being labelled."""
        document = self.workspace.document_of(layer)
        if document:
            self.workspace.switch_to(document)
            return
        with naming(layer.name):
            read_as_we_would(layer)
            self._show(self._look_up(layer), layer)

    def _look_up(self, layer: Image) -> Lookup:
        library, pixels = Library(for_a_window=True), as_photograph(np.asarray(layer.data))
        draft = library.look_up_pixels(pixels)
        path = layer.metadata.get("path") or layer.source.path
        if not path:
            return draft
        of_the_file = library.look_up(Path(path), self.workspace.project)
        # The layer may no longer show what its file does.
        if of_the_file.photograph.key == draft.photograph.key:
            return replace(of_the_file, photograph=draft.photograph)
        return replace(draft, path=Path(path))

    def _show(self, lookup: Lookup, layer: Image | None = None) -> None:
        workspace = self.workspace
        twins = workspace.documents_showing(lookup)
        if twins:  # One photograph has one set of labels.
            twin = twins[0]
            workspace.switch_to(twin)
            workspace.say(f"That photograph is already open, as {twin.layers.image.name}.")
            return
        if lookup.project is None:
            with suppress(OSError):  # Without the folder, its prediction is just not cached.
                lookup.place.catalogue.folder.mkdir(parents=True, exist_ok=True)
        document = workspace.show(lookup, image=layer)
        if document.annotation.labels:
            workspace.say("Your earlier corrections are back.")
        elif not lookup.project:
            workspace.say("Click Segment.")
