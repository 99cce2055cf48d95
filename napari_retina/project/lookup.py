"""What is stored about one photograph, and whether it can be trusted."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple, Self

from napari_retina.analysis.decisions import Annotation, Decisions
from napari_retina.analysis.inputs import Photograph
from napari_retina.project.catalogue import Catalogue, Match
from napari_retina.project.entry import Entry, read_annotation
from napari_retina.project.identities import Identity
from napari_retina.project.project import Project

# All but "ok" wait for a person to say which version counts.
Condition = Literal["ok", "changed", "damaged", "conflict"]

MISSING = "the photograph is missing; its labels are kept"
CHANGED = "the photograph has changed since it was labelled; the earlier labels are kept"
WAY_OUT = "Open it in the panel to say what counts"


class DicomFacts(NamedTuple):
    pixel_size: float | None = None
    eye: str = ""


class Place(NamedTuple):
    """Where the decisions about a photograph are saved."""

    catalogue: Catalogue
    name: str  # This is empty among the drafts.
    identity: Identity

    @property
    def key(self) -> tuple[Path, str, str]:
        return self.catalogue.folder, self.name, self.identity.key

    def match(self) -> Match:
        return self.catalogue.match(self.name, self.identity)

    def look_again(self) -> Match:
        """Match it to what is on the disk by now."""
        self.catalogue.entries.look_again(self.name, self.identity, self.match().versions)
        return self.match()

    def earlier_photograph(self) -> Entry | None:
        return self.catalogue.earlier_photograph(self.name, self.identity)


@dataclass(frozen=True, eq=False)
class Lookup:
    place: Place
    photograph: Photograph
    path: Path | None = None
    file_problem: str = ""  # This says why the file gives no pixels.
    dicom: DicomFacts = field(default_factory=DicomFacts)
    drafts: Catalogue | None = None  # A project's photograph may once have been opened on its own.
    around: tuple[Place, ...] = ()  # These are in each project around it, nearest first.

    # The rest comes from `reading`.
    match: Match = field(default_factory=Match)
    version: int = 0
    entry: Entry | None = None  # A change is saved over this one.
    annotation: Annotation = field(default_factory=Annotation)
    decisions_from: str = ""
    has_earlier: bool = False  # Another photograph was labelled under this name.
    condition: Condition = "ok"
    problem: str = ""

    @property
    def project(self) -> Project | None:
        return self.place.catalogue.project

    @property
    def obstacle(self) -> str:
        """Why the photograph can have no results. One that is ungradable needs none."""
        if self.problem:
            return f"{self.problem}. {WAY_OUT}"
        return "" if self.annotation.decisions.verdict == "ungradable" else self.file_problem

    def changed_to(self, annotation: Annotation) -> Self:
        """What it is once a person has decided something here."""
        changed = replace(self, annotation=annotation, decisions_from=self._own_origin)
        return changed._compared_with_the_earlier()

    def settled(self) -> Self:
        return replace(self, condition="ok", problem="")

    @property
    def _own_origin(self) -> str:
        return "project" if self.project else "draft"

    def reading(self, match: Match, version: int = 0) -> Self:
        """Read one of the stored versions, and judge the whole."""
        read = self._reading_own(match, version)
        decisions = read.annotation.decisions
        has_had_labels = decisions.label_source or decisions.edits
        if self.drafts and not (has_had_labels or decisions.verdict or read.problem):
            read = read._with_draft(self.drafts)
        has_earlier = not self.file_problem and self.place.earlier_photograph() is not None
        return replace(read, has_earlier=has_earlier)._compared_with_the_earlier()

    def _compared_with_the_earlier(self) -> Self:
        if self.condition in ("damaged", "conflict"):
            return self
        if self.has_earlier and not self.annotation.decisions.is_its_own_photograph:
            return replace(self, condition="changed", problem=CHANGED)
        return self.settled()

    def _reading_own(self, match: Match, version: int) -> Self:
        blank = replace(
            self,
            match=match,
            version=version,
            entry=None,
            annotation=Annotation(),
            decisions_from="",
            condition="ok",
            problem="",
        )
        if not match.versions:
            return blank
        entry = match.versions[version]
        annotation, damage = self._read_checked(entry)
        read = replace(blank, annotation=annotation)

        if match.is_borrowed:
            read = replace(read, decisions_from=f"its copy {entry.name}")
            if annotation.decisions.verdict == "done":
                # Only the copy that was approved is exported and trained on.
                read = replace(read, annotation=annotation.reopened())
        else:
            # A damaged entry is never saved over, as what it lacks may yet arrive.
            read = replace(read, entry=None if damage else entry, decisions_from=self._own_origin)

        if len(match.versions) > 1:
            conflict = f"there are {len(match.versions)} versions of the work on it"
            problem = f"{conflict}; in one, {damage}" if damage else conflict
            return replace(read, condition="conflict", problem=problem)
        return replace(read, condition="damaged", problem=damage) if damage else read

    def _read_checked(self, entry: Entry) -> tuple[Annotation, str]:
        annotation, damage = read_annotation(self.place.catalogue.folder, entry)
        pixels = self.place.identity.pixels
        is_unchecked = annotation.labels and (damage or not entry.labels_sha256)
        if is_unchecked and annotation.labels and pixels:
            rows, cols = annotation.labels.array.shape
            if not pixels.startswith(f"{cols}x{rows}-"):
                return (
                    annotation.without_labels(),
                    f"its labels are {cols}×{rows} px, and do not fit",
                )
        return annotation, damage

    def _with_draft(self, drafts: Catalogue) -> Self:
        place = Place(drafts, "", self.place.identity)
        draft = Lookup(place, self.photograph).reading(place.look_again())
        if not draft.match.versions or (self.match.versions and not draft.annotation.labels):
            return self
        # What was decided in the project itself stands.
        own, undecided = self.annotation.decisions, Decisions()
        standing = {name: value for name, value in own if value != getattr(undecided, name)}
        return replace(
            self,
            annotation=draft.annotation.deciding(**standing),
            decisions_from="draft",
            condition=draft.condition,
            problem=draft.problem,
        )
