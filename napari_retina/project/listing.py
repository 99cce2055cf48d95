"""What a project holds, for a list on screen or a manifest. No photograph is decoded for it."""

from dataclasses import dataclass, field

from napari_retina.analysis.decisions import Decisions, State
from napari_retina.progress import Progress, ignore_progress
from napari_retina.project.catalogue import Catalogue
from napari_retina.project.library import Library
from napari_retina.project.project import Project

UNDECIDED = Decisions()


@dataclass
class ListRow:
    decisions: Decisions = field(default_factory=lambda: UNDECIDED)
    problem: str = ""
    quality: str = ""  # This is the grade with its cause, once it is known.
    doubt: float | None = None
    segmented_with: str = ""  # This is the key of the settings that the doubt is from.
    is_measured: bool = False  # The study table has its figures, so it has been segmented.

    @property
    def state(self) -> State:
        return self.decisions.state(is_segmented=self.doubt is not None or self.is_measured)


def list_project(library: Library, project: Project) -> dict[str, ListRow]:
    """List the photographs by name, with those that are missing.

    A file that has not been read since it was last touched is taken for what its name says, until
    the catalogue's `search` has looked.
    """
    catalogue, rows = library.catalogue(project), {}
    homes_of: dict[str, list[tuple[Catalogue, str]]] = {}
    for name in catalogue.names:
        folder, _, file_name = name.rpartition("/")
        if folder not in homes_of:
            around = library.projects_at(project, folder)
            homes_of[folder] = [(library.catalogue(one), start) for one, start in around.items()]
        glances = [_glance(home, start + file_name) for home, start in homes_of[folder]]
        rows[name] = max(glances, key=_weight) if len(glances) > 1 else glances[0]
    for inner, start in library.projects_within(project).items():
        for name in library.catalogue(inner).missing():
            newest = max(
                library.catalogue(inner).entries.named(name), key=lambda entry: entry.saved
            )
            rows[start + name] = ListRow(newest.decisions, "missing")
    return dict(sorted(rows.items()))


def search_project(
    library: Library, project: Project, progress: Progress = ignore_progress
) -> None:
    """Find where the photographs with decisions are, in the project and in those inside it."""
    catalogue = library.catalogue(project)
    folders = {name.rpartition("/")[0] for name in catalogue.names}
    around = {one for folder in folders for one in library.projects_at(project, folder)}
    for one in around | {project}:
        library.catalogue(one).search(progress)


def _weight(row: ListRow) -> tuple[bool, ...]:
    has_work = row.decisions is not UNDECIDED or bool(row.problem)
    return row.decisions.label_source is not None, has_work, row.doubt is not None


def _glance(catalogue: Catalogue, name: str) -> ListRow:
    row, identity = ListRow(), catalogue.recall(name)
    versions = catalogue.entries.named(name)
    if identity:
        match = catalogue.match(name, identity, borrows=False)
        versions = list(match.versions)
        is_settled = versions and versions[0].decisions.is_its_own_photograph
        if not is_settled and catalogue.earlier_photograph(name, identity):
            row.problem = "changed"
        row.quality = catalogue.index.quality_of(identity)
        doubt = catalogue.index.doubt_of(identity)
        if doubt:
            row.segmented_with, row.doubt = doubt
    if row.doubt is None:
        row.doubt = catalogue.entries.old.doubt_of(name, identity)
    if versions:
        row.decisions = versions[0].decisions
        if len(versions) > 1:
            row.problem = "conflict" if identity else ""
        elif versions[0].problem:
            row.problem = "damaged"
    return row
