"""The photographs of a table of measures, each with its name and any label file given for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from napari_retina.errors import RetinaError
from napari_retina.io.finding import PROJECT_FILE
from napari_retina.io.naming import absolute, name_inputs
from napari_retina.io.pairing import label_names, pair_names
from napari_retina.project.library import Library
from napari_retina.project.project import Project, find_project, is_project_folder, open_project


@dataclass(frozen=True, slots=True)
class BatchItem:
    path: Path
    name: str
    project: Project | None  # This is the one that was named as an input, or its folder's.
    label_file: Path | None = None
    label_name: str = ""


def list_items(
    library: Library, inputs: Sequence[Path], labels: Path | None, notes: list[str]
) -> dict[str, BatchItem]:
    """List the photographs, and those with decisions that are missing. This adds to `notes`."""
    opened = _with_projects(inputs)
    missing: dict[Path, Path] = {}
    for given, project in opened.items():
        for inner, start in library.projects_within(project).items() if project else ():
            catalogue = library.catalogue(inner)
            if catalogue.missing():
                catalogue.search()  # They may only have been renamed.
            missing |= {given / (start + name): Path(start + name) for name in catalogue.missing()}
    names = name_inputs(list(opened), [labels] if labels else [], also=missing)
    label_files = _pair_labels(names, labels, notes) if labels else {}

    items = {}
    for path, name in names.items():
        project = next(filter(None, map(opened.get, path.parents)), None)
        file = label_files.get(path)
        label_name = file.relative_to(labels.resolve()).as_posix() if file and labels else ""
        items[name.as_posix()] = BatchItem(path, name.as_posix(), project, file, label_name)
    return items


def _with_projects(inputs: Sequence[Path]) -> dict[Path, Project | None]:
    """Map each input, or the photographs' folder if it is a project, to its project."""
    opened: dict[Path, Project | None] = {}
    for given in map(absolute, inputs):
        folder = given.parent if given.name == PROJECT_FILE else given
        if not is_project_folder(folder):
            opened.setdefault(given, find_project(given.resolve()) if given.is_dir() else None)
            continue
        project = open_project(folder)
        if not project.images.is_dir():
            raise RetinaError(f"the photographs of {project.folder} are gone from {project.images}")
        if opened.get(project.images) not in (None, project):
            raise RetinaError(
                "two of these projects are for the same photographs; measure each alone"
            )
        opened[project.images] = project
    return opened


def _pair_labels(names: Mapping[Path, Path], folder: Path, notes: list[str]) -> dict[Path, Path]:
    labels = label_names(folder.resolve())
    files = dict(pair_names(dict(names), labels))
    unpaired = sorted({*labels} - {*files.values()})
    deeper = {(path.parent.name, path.name): path for path in unpaired}
    for photograph, file in files.items():
        rival = deeper.get((photograph.parent.name, file.name))
        if rival:
            raise RetinaError(f"both {file} and {rival} could be for {photograph}; give its folder")
    notes += [f"{path} pairs with no photograph" for path in unpaired]
    if len(files) < len(names):
        notes.append(f"{len(names) - len(files)} photographs have no labels in {folder}")
    return files
