"""One version of the decisions about one photograph, as it is stored.

A record, `decisions/STEM.json`, names its labels, `labels/STEM.NUMBER.png`. Labels are written
first and never replaced, so replacing the record is the one step that commits a change.
"""

import hashlib
import uuid
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from napari_retina.analysis.decisions import Annotation, Decisions, LabelSource, PackedLabels
from napari_retina.errors import RetinaError, cause_of
from napari_retina.io.atomic import write_atomically
from napari_retina.io.fingerprints import file_sha256
from napari_retina.io.labels import read_labels
from napari_retina.project.identities import Identity, identity_in
from napari_retina.project.versions import Versioned, parse_versioned, write_versioned

RECORDS, LABELS, REPLACED = "decisions", "labels", "replaced"
LONGEST_NAME = 200  # This many bytes leave room for a time and a suffix.
NOT_ARRIVED = "is missing; if the folder is synced, it may still be on its way"


class RecordFile(Versioned):
    file: str = ""  # The photograph had this name when the record was saved.
    pixels: str = ""
    file_sha256: str = ""
    saved: str = ""
    labels_file: str = ""
    labels_sha256: str = ""
    supersedes: tuple[str, ...] = ()
    decisions: Decisions | None  # This is None until the first save has been completed.


class Entry(NamedTuple):
    record: str  # This and `labels_file` are paths below the project folder.
    digest: str  # This changes whenever the stored version does.
    name: str  # This is empty in a draft, and if the record is too damaged to tell.
    identity: Identity
    decisions: Decisions
    labels_file: str = ""
    labels_sha256: str = ""
    supersedes: tuple[str, ...] = ()  # These are the digests of versions that no longer count.
    saved: str = ""
    problem: str = ""

    @property
    def is_current_format(self) -> bool:
        return self.record.startswith(f"{RECORDS}/")


def digest_of(record: str, content: bytes) -> str:
    return hashlib.sha256(ascii(record).encode() + content).hexdigest()[:24]


def read_record(path: str) -> bytes:
    """Read a small file. A plain string is much faster here, which counts in a large project."""
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            return file.read()
    except FileNotFoundError as error:
        raise RetinaError(f"{path} {NOT_ARRIVED}") from error
    except OSError as error:
        raise RetinaError(f"{path} cannot be read: {cause_of(error)}") from error


def read_entry(folder: str, stem: str, label_files: Collection[str]) -> Entry | None:
    """Read a record, given the names of the files in `labels/`."""
    record, content = f"{RECORDS}/{stem}.json", b""
    try:
        content = read_record(f"{folder}/{record}")
        stored = parse_versioned(RecordFile, content, f"{folder}/{record}")
    except RetinaError as error:
        return _damaged(record, content, stem, label_files, str(error))
    if stored.decisions is None:
        return None
    labels_file = f"{LABELS}/{stored.labels_file}" if stored.labels_file else ""
    is_whole = not labels_file or stored.labels_file in label_files
    return Entry(
        record,
        digest_of(record, content),
        stored.file,
        Identity(stored.pixels, stored.file_sha256),
        stored.decisions,
        labels_file,
        stored.labels_sha256,
        stored.supersedes,
        stored.saved,
        "" if is_whole else f"{folder}/{labels_file} {NOT_ARRIVED}",
    )


def read_annotation(folder: Path, entry: Entry) -> tuple[Annotation, str]:
    """Read as much as can be read, and say what is wrong with the rest."""
    problem = entry.problem
    if not entry.labels_file:
        return Annotation(entry.decisions), problem
    path = folder / entry.labels_file
    try:
        if entry.labels_sha256:
            labels = PackedLabels(path.read_bytes())
            if labels.sha256 == entry.labels_sha256:
                return Annotation(entry.decisions, labels), problem
            problem = f"{path} is damaged, or another program has changed it"
        return Annotation(entry.decisions, PackedLabels(read_labels(path, "index"))), problem
    except (RetinaError, OSError) as error:
        annotation = Annotation(entry.decisions).without_labels()
        return annotation, problem or f"{path} cannot be read: {cause_of(error)}"


def write_entry(
    folder: Path,
    name: str,
    identity: Identity,
    annotation: Annotation,
    previous: Entry | None,
    given_up: Sequence[Entry] = (),
    wrote_previous: bool = False,
) -> Entry:
    """Save over the `previous` entry if it is still as it was read, and otherwise beside it.

    A record names only labels that its own writer wrote, as another machine may delete the others.
    """
    supersedes = [digest for entry in given_up for digest in (entry.digest, *entry.supersedes)]
    if previous:
        supersedes += previous.supersedes
        if not previous.is_current_format:
            supersedes.append(previous.digest)  # The older format's files are left as they are.
    replaced = previous if previous and _is_as_it_was_read(folder, previous) else None
    stem = Path(replaced.record).stem if replaced else f"{identity.key}-{uuid.uuid4().hex[:8]}"
    labels, labels_file = annotation.labels, ""
    if labels and replaced and wrote_previous and replaced.labels_sha256 == labels.sha256:
        labels_file = Path(replaced.labels_file).name
    elif labels:
        labels_file = f"{stem}.{uuid.uuid4().hex[:8]}.png"
    stored = RecordFile(
        file=name,
        pixels=identity.pixels,
        file_sha256=identity.sha256,
        saved=datetime.now().astimezone().isoformat(timespec="seconds"),
        labels_file=labels_file,
        labels_sha256=labels.sha256 if labels else "",
        supersedes=tuple(dict.fromkeys(supersedes)),
        decisions=annotation.decisions,
    )

    record_path = folder / RECORDS / f"{stem}.json"
    labels_path = folder / LABELS / stored.labels_file
    try:
        if labels and not labels_path.exists():
            if not replaced:
                # Labels without any record count as damage, which a kill must not cause.
                write_versioned(record_path, RecordFile(decisions=None))
            write_atomically(labels_path, labels.png)
        write_versioned(record_path, stored)
    except OSError:
        # Each further attempt would leave more files behind.
        with suppress(OSError):
            if labels and not (replaced and replaced.labels_file.endswith(labels_file)):
                labels_path.unlink(missing_ok=True)
            if not replaced:
                record_path.unlink(missing_ok=True)
        raise
    if replaced and replaced.labels_file not in ("", f"{LABELS}/{labels_file}"):
        _remove_labels(folder, replaced)
    entry = read_entry(str(folder), stem, [stored.labels_file])
    assert entry is not None
    return entry


def set_aside(folder: Path, name: str, labels: PackedLabels) -> None:
    """Keep labels that are being given up where a person can find them and import them."""
    path = folder / REPLACED / name
    short_name = path.name.encode(errors="replace")[:LONGEST_NAME].decode(errors="ignore")
    time = f"{datetime.now():%Y%m%d-%H%M%S-%f}"
    write_atomically(path.with_name(f"{short_name}.{time}.png"), labels.png)


def _damaged(
    record: str, content: bytes, stem: str, label_files: Collection[str], problem: str
) -> Entry:
    """The names of the files still tell whose they are."""
    own_labels = sorted(name for name in label_files if name.startswith(f"{stem}."))
    entry = Entry(record, digest_of(record, content), "", identity_in(stem), Decisions())
    if own_labels:
        decisions = Decisions(label_source=LabelSource(origin="painted", is_edited=True))
        entry = entry._replace(decisions=decisions, labels_file=f"{LABELS}/{own_labels[0]}")
    return entry._replace(problem=problem)


def _is_as_it_was_read(folder: Path, entry: Entry) -> bool:
    with suppress(RetinaError):
        content = read_record(f"{folder}/{entry.record}")
        return entry.is_current_format and digest_of(entry.record, content) == entry.digest
    return False


def _remove_labels(folder: Path, entry: Entry) -> None:
    with suppress(OSError):  # The change is saved, and a file that stays behind does no harm.
        labels, record = folder / entry.labels_file, folder / entry.record
        # Another version, such as a sync client's copy of the record, may name the same file.
        copies = record.parent.glob(f"{entry.identity.key}*.json")
        is_shared = any(labels.name.encode() in copy.read_bytes() for copy in copies)
        if not is_shared and file_sha256(labels) == entry.labels_sha256:
            labels.unlink()
