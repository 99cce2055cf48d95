"""Finding a photograph's project and the decisions about it, however the file was reached."""

import os
import threading
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from napari_retina.analysis.inputs import Photograph
from napari_retina.errors import RetinaError, cause_of
from napari_retina.io.dicom import read_laterality, read_pixel_size
from napari_retina.io.finding import PROJECT_FOLDER
from napari_retina.io.fingerprints import file_sha256
from napari_retina.io.images import load_photograph
from napari_retina.io.naming import absolute
from napari_retina.project.catalogue import Catalogue, Match
from napari_retina.project.home import name_for_folder
from napari_retina.project.identities import Identity, Sighting
from napari_retina.project.lookup import MISSING, DicomFacts, Lookup, Place
from napari_retina.project.project import (
    Project,
    find_project,
    folders_with_place_notes,
    is_the_folders_own,
)


class Library:
    """The projects and drafts that one run, or one window, has come across.

    Making sure where a replaced photograph went may read a whole project. A library that is
    `for_a_window` does not wait for that, as the window has it done in the background.
    """

    def __init__(self, for_a_window: bool = False) -> None:
        self._for_a_window = for_a_window
        self._catalogues: dict[Project | None, Catalogue] = {}
        self._around: dict[tuple[Path, Project | None], dict[Project, str]] = {}
        self._at: dict[tuple[Project, str], dict[Project, str]] = {}
        self._linked: set[tuple[Project, str]] = set()  # Their real paths are others.
        self._guard = threading.RLock()

    def catalogue(self, project: Project | None) -> Catalogue:
        """Get a project's, or that of the drafts."""
        with self._guard:
            if project not in self._catalogues:
                self._catalogues[project] = Catalogue(project)
            return self._catalogues[project]

    def save_indexes(self) -> None:
        for catalogue in list(self._catalogues.values()):
            catalogue.index.save()

    def projects_around(self, folder: Path, opened: Project | None = None) -> dict[Project, str]:
        """List those that hold a folder, each with the start of its names for the files there.

        The nearest comes first. One that was `opened` stands alone if it is a second grader's.
        """
        if (folder, opened) not in self._around:
            self._around[folder, opened] = _projects_around(folder, opened)
        return self._around[folder, opened]

    def projects_at(self, project: Project, folder: str) -> dict[Project, str]:
        """List the same for a folder below a project's photographs, which is quick for many."""
        if (project, folder) not in self._at:
            path, (above, _, name) = f"{project.images}/{folder}", folder.rpartition("/")
            around = self.projects_at(project, above) if folder else {}
            if folder and (project, above) not in self._linked and not self._is_special(path):
                around = {one: f"{start}{name}/" for one, start in around.items()}
            else:
                around = self.projects_around(Path(path), project)
                if folder and os.path.realpath(path) != os.path.normpath(path):
                    self._linked.add((project, folder))
            self._at[project, folder] = around
        return self._at[project, folder]

    def _is_special(self, folder: str) -> bool:
        """Whether it is a link or may have a project. Plain strings are much faster than paths."""
        if os.path.islink(folder) or os.path.lexists(f"{folder}/{PROJECT_FOLDER}"):  # noqa: PTH114
            return True
        return bool(self._noted) and name_for_folder(Path(folder)) in self._noted

    @cached_property
    def _noted(self) -> set[str]:
        return folders_with_place_notes()

    def projects_within(self, project: Project) -> dict[Project, str]:
        """List a project and those inside it, each with the start of its photographs' names."""
        within = {project: ""}
        for folder in {name.rpartition("/")[0] for name in self.catalogue(project).names}:
            for other in self.projects_at(project, folder):
                if project.images in other.images.parents:
                    within[other] = f"{other.images.relative_to(project.images).as_posix()}/"
        return within

    def look_up(self, path: Path, opened: Project | None = None) -> Lookup:
        """Find the decisions about a file. They are in the nearest project that has any."""
        path, drafts = absolute(path), self.catalogue(None)
        around = self.projects_around(path.parent, opened)
        homes = [(self.catalogue(project), start + path.name) for project, start in around.items()]
        if not (homes or self._for_a_window or drafts.entries.all()):
            return _undecided(path, drafts)
        homes = homes or [(drafts, "")]
        first, first_name = homes[0]
        try:
            sighting = first.index.look_at(path, first_name)
        except OSError as error:
            return _unseen(path, homes, error)

        places = [Place(catalogue, name, sighting.identity) for catalogue, name in homes]
        place = _home(places, opened)
        uses_drafts = around and first.is_the_folders_own
        lookup = Lookup(
            place,
            _photograph(path, sighting),
            path,
            sighting.problem,
            _dicom_facts(path),
            drafts if uses_drafts else None,
            tuple(places) if around else (),
        )
        read = lookup.reading(place.match())
        if read.condition == "changed" and not self._for_a_window:
            place.catalogue.search()
        # What looks like damage may be a save by another window since the project was listed.
        return lookup.reading(place.look_again()) if read.problem else read

    def look_up_pixels(self, pixels: np.ndarray) -> Lookup:
        """Find the draft of a photograph that comes from no file."""
        photograph = Photograph.of(pixels)
        place = Place(self.catalogue(None), "", Identity(photograph.key))
        return Lookup(place, photograph).reading(place.match())


def _projects_around(folder: Path, opened: Project | None) -> dict[Project, str]:
    around: dict[Project, str] = {}
    # A folder that is reached through a link lies in the projects above both of its paths.
    for route in (folder.resolve(), folder):
        for ancestor in (route, *route.parents):
            real = ancestor.resolve()
            project = opened if opened and opened.images == real else find_project(real)
            if project:
                below = route.relative_to(ancestor).parts
                around.setdefault(project, "".join(f"{part}/" for part in below))
    if opened and opened in around and not is_the_folders_own(opened):
        return {opened: around[opened]}
    return around


def _home(places: list[Place], opened: Project | None) -> Place:
    """Choose the nearest with labels, else with any decision, else the project that was opened."""

    def claim(place: Place) -> tuple[bool, ...]:
        versions = place.match().versions
        has_labels = any(entry.labels_file for entry in versions)
        has_work = bool(versions or place.earlier_photograph())
        return has_labels, has_work, not has_work and place.catalogue.project == opened

    return max(places, key=claim)


def _undecided(path: Path, drafts: Catalogue) -> Lookup:
    """No decision could be about this file, so it need not be decoded to find one."""
    try:
        sighting = Sighting(Identity(sha256=file_sha256(path)))
    except OSError as error:
        return _unseen(path, [(drafts, "")], error)
    place = Place(drafts, "", sighting.identity)
    return Lookup(place, _photograph(path, sighting), path, dicom=_dicom_facts(path))


def _dicom_facts(path: Path) -> DicomFacts:
    with suppress(Exception):  # Decoding it will say what is wrong with a damaged DICOM file.
        return DicomFacts(read_pixel_size(path), read_laterality(path))
    return DicomFacts()


def _unseen(path: Path, homes: list[tuple[Catalogue, str]], error: OSError) -> Lookup:
    """Only the name says which decisions are about a file that is missing or cannot be opened."""
    problem = cause_of(error)
    place, match = Place(*homes[0], Identity()), Match()
    for catalogue, name in homes:
        named = catalogue.entries.named(name) if name else []
        lost = [entry for entry in named if catalogue.is_lost(entry)]
        if lost:
            newest = max(lost, key=lambda entry: entry.saved)
            place = Place(catalogue, name, newest.identity)
            match = place.match()
            problem = MISSING if isinstance(error, FileNotFoundError) else problem
            break
    photograph = _photograph(path, Sighting(place.identity))
    return Lookup(place, photograph, path, problem).reading(match)


def _photograph(path: Path, sighting: Sighting) -> Photograph:
    read = partial(_read_unchanged, path, sighting.identity.sha256)
    return Photograph(sighting.identity.key, read, sighting.pixels)


def _read_unchanged(path: Path, sha256: str) -> np.ndarray:
    pixels = load_photograph(path)
    if file_sha256(path) != sha256:
        raise RetinaError("it changed while it was being read")
    return pixels
