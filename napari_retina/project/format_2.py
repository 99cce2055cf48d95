"""Reading the projects and drafts of formats 1 and 2, whose files are named after the photograph.

They are read in place, and never written to. An entry moves to today's format when it is changed.
"""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from napari_retina.analysis.decisions import Decisions, LabelSource, State
from napari_retina.errors import RetinaError
from napari_retina.io.finding import IMAGE_SUFFIXES
from napari_retina.models.card import ModelId
from napari_retina.project.entry import NOT_ARRIVED, REPLACED, Entry, digest_of, read_record
from napari_retina.project.identities import Identity, identity_in
from napari_retina.project.versions import Versioned, parse_versioned
from napari_retina.vessels.landmarks import Landmarks, Omission


class OldRecord(Versioned):
    state: State = "new"
    note: str = ""
    grader: str = ""
    edits: int = 0
    active_seconds: float = 0
    models: tuple[ModelId, ...] = ()
    doubt: float | None = None
    photograph_sha256: str = ""
    dismissed: tuple[tuple[str, float, float], ...] = ()
    landmarks: Landmarks | None = None
    landmarks_placed: bool = False
    left_out: tuple[Omission, ...] = ()
    pixel_size_um: float | None = None


@dataclass
class OldFolder:
    folder: str
    is_drafts: bool

    def __post_init__(self) -> None:
        # A photograph that was segmented has the SHA-256 of its file and its doubt here.
        self._segmented: dict[str, tuple[str, float]] = {}

    def doubt_of(self, name: str, identity: Identity | None) -> float | None:
        """Get the doubt of the prediction that was stored for a photograph, if one was."""
        sha256, doubt = self._segmented.get(name, ("", None))
        return doubt if identity is None or identity.sha256 == sha256 else None

    def read_all(self) -> list[Entry]:
        records = self._stems("records", ".json")
        corrections = self._stems("corrections", ".png")
        entries = []
        for stem in sorted(records | corrections):
            original = _original_of(stem, records)
            # A sync client may have copied only one of the two files.
            record_stem = stem if stem in records else original
            labels_stem = stem if stem in corrections else original
            entries.append(
                self._read(
                    original,
                    record_stem if record_stem in records else None,
                    labels_stem if labels_stem in corrections else None,
                )
            )
        return [entry for entry in entries if entry]

    def read_one(self, stem: str) -> Entry | None:
        # Unlike pathlib, os.path takes a name that is too long for one that does not exist.
        has_record = os.path.isfile(f"{self.folder}/records/{stem}.json")  # noqa: PTH113
        has_labels = os.path.isfile(f"{self.folder}/corrections/{stem}.png")  # noqa: PTH113
        return self._read(stem, stem if has_record else None, stem if has_labels else None)

    def _read(self, stem: str, record_stem: str | None, labels_stem: str | None) -> Entry | None:
        """Return None if no person had a hand in it."""
        record_file = f"records/{record_stem or stem}.json"
        labels_file = f"corrections/{labels_stem}.png" if labels_stem else ""
        record, content, problem = OldRecord(), b"", ""
        if record_stem:
            try:
                content = read_record(f"{self.folder}/{record_file}")
                record = parse_versioned(OldRecord, content, f"{self.folder}/{record_file}")
            except RetinaError as error:
                problem = str(error)
        if record.doubt is not None and record.photograph_sha256:
            self._segmented[stem] = record.photograph_sha256, record.doubt

        source = _source_of_corrections(record) if labels_file else None
        if labels_file:
            content += b"%d" % Path(self.folder, labels_file).stat().st_size
        elif record.state == "done":
            source = LabelSource(origin="predicted", models=record.models)
            labels_file = f"predictions/{stem}.png"
            if not Path(self.folder, labels_file).is_file():
                problem = f"{self.folder}/{labels_file} {NOT_ARRIVED}"
        if not labels_stem and self._had_corrections(stem, record):
            problem = (
                f"its record counts {record.edits} edits, but "
                f"{self.folder}/corrections/{stem}.png {NOT_ARRIVED}"
            )

        decisions = _decisions_of(record, source)
        only_effort = Decisions(edits=record.edits, active_seconds=record.active_seconds)
        if decisions == only_effort and not problem:
            return None
        if self.is_drafts:
            name, identity = "", identity_in(stem)
        else:
            name, identity = stem, Identity(sha256=record.photograph_sha256)
        is_own_record = labels_stem in (None, stem) or labels_stem == record_stem
        place = record_file if is_own_record else labels_file
        digest = digest_of(place, content)
        return Entry(place, digest, name, identity, decisions, labels_file, problem=problem)

    def _had_corrections(self, stem: str, record: OldRecord) -> bool:
        """Edits that were undone cannot be told from lost ones, so a person is asked."""
        if record.state != "done" or not record.edits:
            return record.state == "in progress"
        replaced = Path(self.folder, REPLACED, stem)
        was_reset = any(
            path.name.startswith(f"{replaced.name}.") for path in replaced.parent.glob("*.png")
        )
        return not was_reset

    def _stems(self, kind: str, suffix: str) -> set[str]:
        top, stems = Path(self.folder, kind), set()
        for parent, _, names in os.walk(top):
            prefix = f"{Path(parent).relative_to(top).as_posix()}/".removeprefix("./")
            for name in names:
                if name.endswith(suffix) and not name.startswith("."):
                    stems.add(prefix + name.removesuffix(suffix))
        return stems


def _original_of(stem: str, records: set[str]) -> str:
    """Sync clients name a conflicting copy `eye.jpg (copy)`, `eye.jpg-laptop` and so on."""
    if not stem.lower().endswith(IMAGE_SUFFIXES):
        for boundary in re.finditer(r"[ (_-]|\.(?!\d)", stem):
            if stem[: boundary.start()] in records:
                return stem[: boundary.start()]
    return stem


def _source_of_corrections(record: OldRecord) -> LabelSource:
    if record.state in ("in progress", "done") and not record.edits:
        return LabelSource(origin="imported")  # Nothing else made corrections without an edit.
    return LabelSource(
        origin="predicted" if record.models else "painted",
        models=record.models,
        is_edited=True,
        editor=record.grader,
    )


def _decisions_of(record: OldRecord, source: LabelSource | None) -> Decisions:
    decisions = Decisions(
        label_source=source,
        note=record.note,
        left_out=record.left_out,
        dismissed=record.dismissed,
        pixel_size_um=record.pixel_size_um,
        edits=record.edits,
        active_seconds=record.active_seconds,
    )
    changes: dict[str, object] = {}
    if record.state in ("done", "ungradable"):
        changes["verdict"] = record.state
        changes["judged_by"] = record.grader
    if record.landmarks_placed and record.landmarks:
        changes["disc"] = record.landmarks.disc or "not in view"
        changes["fovea"] = record.landmarks.fovea or "not in view"
    return decisions.model_copy(update=changes)
