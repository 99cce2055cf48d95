"""Reading all that is needed to show a photograph. This is for a background thread."""

from contextlib import suppress
from typing import NamedTuple

from napari_retina.analysis.analysis import Analysis
from napari_retina.errors import RetinaError
from napari_retina.project.library import Library
from napari_retina.project.lookup import Lookup
from napari_retina.project.project import Project
from napari_retina.project.results import Options, analysis_of


class Prepared(NamedTuple):
    lookup: Lookup
    analysis: Analysis
    refusal: str = ""  # This says why it could not be segmented.


def look_up(
    library: Library, project: Project, options: Options, name: str, ready: Analysis | None
) -> Prepared:
    lookup = library.look_up(project.images / name, project)
    if lookup.file_problem:
        raise RetinaError(lookup.file_problem)
    return Prepared(lookup, analysis_of(lookup, options).continuing(ready))


def prepare(
    library: Library, project: Project, options: Options, name: str, ready: Analysis | None
) -> Prepared:
    """Decode the photograph and its labels, and take from the cache whatever is there."""
    prepared = look_up(library, project, options, name, ready)
    analysis = prepared.analysis
    _ = analysis.photograph.pixels
    if analysis.annotation.labels:
        _ = analysis.annotation.labels.array
    with suppress(RetinaError):  # The model's file is gone, which segmenting will say.
        for result in ("survey", "quality", "prediction", "doubt"):
            analysis.recall(result)
    return prepared
