"""Writing a project's labels for other tools, with a manifest of where each came from."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from napari_retina.analysis.analysis import Analysis
from napari_retina.analysis.decisions import Decisions
from napari_retina.analysis.provenance import label_source, provenance
from napari_retina.analysis.results.stated_pixel_size import PixelSize
from napari_retina.batch.report import Report
from napari_retina.batch.runner import run_each
from napari_retina.errors import RetinaError, naming
from napari_retina.imaging.field import only_the_field
from napari_retina.io.images import PathLike, encode_png
from napari_retina.io.labels import encode_labels, overlay
from napari_retina.io.naming import result_names
from napari_retina.io.table_writing import write_table
from napari_retina.io.tags import Content
from napari_retina.progress import Progress, ignore_progress
from napari_retina.project.cache import CACHE_FOLDER, FolderCache
from napari_retina.project.export_folder import FORMATS, MANIFEST, OUR_COLUMNS, ExportFolder
from napari_retina.project.library import Library
from napari_retina.project.listing import ListRow, list_project, search_project
from napari_retina.project.lookup import MISSING, Lookup
from napari_retina.project.project import Project
from napari_retina.project.results import Options, analysis_of
from napari_retina.vessels.classes import STRUCTURES, structure_mask

Row = dict[str, Any]

COLUMNS = (
    *OUR_COLUMNS,
    "labels",
    "photograph",
    "problem",
    "model",
    "model_sha256",
    "grader",
    "edits",
    "active_seconds",
    "pixel_size_um",
    "photograph_sha256",
    "note",
    "labels_from",
    "best_quality",
    "decisions_from",
    "formats",
    "pixel_size_from",
)
NEEDS_THE_PHOTOGRAPH = ("overlay", "training")


def export_project(
    project: Project,
    out: PathLike,
    formats: Sequence[str] = ("rite",),
    everything: bool = False,
    overwrite: bool = False,
    progress: Progress = ignore_progress,
    options: Options | None = None,
) -> Report:
    """Write a project's labels to a sub-folder for each format, and `manifest.csv` beside them.

    Parameters
    ----------
    project : Project
    out : path
        The folder to write to.
    formats : sequence of {"rite", "index", "rrwnet", "masks", "overlay", "training"}
    everything : bool
        Whether to take every photograph that is labelled or segmented, and not only the done ones.
    overwrite : bool
        Whether to bring an earlier export up to date, in all of its formats. An image that fails
        keeps its earlier files, and files that no export wrote are never touched.
    progress : callable, optional
        It is called with the share that is done.
    options : Options, optional
        The panel passes its own choice of model in this.

    Returns
    -------
    Report
        Its `done` lists the photographs that were exported, and its `failed` those that were not.

    Examples
    --------
    >>> import shutil
    >>> from pathlib import Path
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> Path("photos").mkdir()
    >>> _ = shutil.copy(PHOTOGRAPH, "photos/eye.jpg")
    >>> retina.write_labels("given/eye.png", retina.segment(PHOTOGRAPH))
    >>> project = retina.open_project("photos")
    >>> _ = retina.import_labels(project, "given")
    >>> retina.export_project(project, "out", ["masks"], everything=True).done
    ['eye.jpg']
    >>> Path("out/masks/artery/eye.png").exists()
    True
    """
    out, library, report = Path(out).resolve(), Library(), Report()
    search_project(library, project)
    listing = list_project(library, project)
    _check_destination(project, list(listing), out, formats, overwrite)
    folder = ExportFolder(out)
    file_names = (name.as_posix() for name in result_names([Path(name) for name in listing]))
    export = _Export(
        library,
        project,
        options or Options(),
        folder,
        [kind for kind in FORMATS if kind in formats or kind in folder.formats],
        everything,
        listing,
        dict(zip(listing, file_names, strict=True)),
    )

    # A problem may hide that an image is done.
    wanted = [
        name for name, row in listing.items() if everything or row.state == "done" or row.problem
    ]
    rows = {name: _plain_row(name, row.decisions, row.state) for name, row in listing.items()}
    for name, row in run_each(export.write_image, {n: n for n in wanted}, report, progress):
        rows[name] |= row
    library.save_indexes()
    report.done = [name for name, row in rows.items() if row.get("exported_as")]
    if not report.done and not report.failed:
        ungradable = {name for name, row in listing.items() if row.state == "ungradable"}
        earlier = {row["file"] for row in folder.earlier_rows}
        if earlier & ungradable:  # Those must go, while the last good copies of the others stay.
            waiting = (earlier & listing.keys()) - ungradable
            with naming(out):
                export.finish(rows, dict.fromkeys(waiting, "it is no longer done"))
        raise RetinaError("no image has labels yet" if everything else "no image is done yet")
    with naming(out):
        export.finish(rows, report.failed)
    return report


@dataclass
class _Export:
    library: Library
    project: Project
    options: Options
    folder: ExportFolder
    formats: list[str]
    everything: bool
    listing: dict[str, ListRow]
    file_names: dict[str, str]

    def write_image(self, name: str) -> Row:
        """Write a photograph's files if it qualifies, and return its part of the manifest."""
        lookup = self.library.look_up(self.project.images / name, self.project)
        analysis = analysis_of(lookup, self.options)
        if lookup.problem:
            raise RetinaError(lookup.obstacle)
        if not self._qualifies(name, lookup):
            return {}
        if lookup.file_problem == MISSING:
            if lookup.annotation.labels is None or set(self.formats) & set(NEEDS_THE_PHOTOGRAPH):
                raise RetinaError("the photograph is missing, so no picture can be made from it")
            labels = lookup.annotation.labels.array
        else:
            labels = analysis.labels

        files: dict[Path, tuple[bytes, Content]] = {}
        for kind in self.formats:
            paths = self.folder.files_of(self.file_names[name], [kind])
            files |= dict(zip(paths, _encoded(kind, labels, analysis), strict=True))
        row = _exported_row(name, lookup, analysis)
        self.folder.write(files)
        return row | {"exported_as": self.file_names[name], "formats": " ".join(self.formats)}

    def finish(self, rows: dict[str, Row], failed: dict[str, str]) -> None:
        """Withdraw what no longer qualifies, now that all else is written, and list the rest."""
        catalogue, folder = self.library.catalogue(self.project), self.folder
        exported = [row["exported_as"] for row in rows.values() if row.get("exported_as")]
        kept = {file for name in exported for file in folder.files_of(name, self.formats)}
        by_name = {row["file"]: row for row in folder.earlier_rows}
        by_content = {row.get("photograph_sha256"): row for row in folder.earlier_rows}
        for name, cause in failed.items():
            rows[name]["problem"] = cause
            identity = catalogue.recall(name)
            earlier = by_content.get(identity.sha256) if identity else None
            earlier = earlier or by_name.get(name)
            if earlier and earlier["exported_as"] not in exported:
                # The last good copy stays until it can be replaced.
                kept.update(folder.files_of_row(earlier))
                rows[name]["exported_as"] = earlier["exported_as"]
                rows[name]["formats"] = earlier.get("formats", " ".join(folder.formats))
                rows[name]["photograph_sha256"] = earlier.get("photograph_sha256")
        unwanted = (file_name for name, file_name in self.file_names.items() if name not in failed)
        folder.withdraw({f for name in unwanted for f in folder.files_of(name, self.formats)}, kept)
        write_table(folder.path / MANIFEST, COLUMNS, rows.values())

    def _qualifies(self, name: str, lookup: Lookup) -> bool:
        verdict = lookup.annotation.decisions.verdict
        if verdict or not self.everything:
            return verdict == "done"
        if lookup.annotation.labels:
            return True
        cache = FolderCache(lookup.place.catalogue.folder / CACHE_FOLDER)
        is_segmented = cache.holds_any(lookup.photograph.key, "prediction")
        return not lookup.file_problem and (is_segmented or self.listing[name].state != "new")


def _check_destination(
    project: Project, names: list[str], out: Path, formats: Sequence[str], overwrite: bool
) -> None:
    if not formats or not set(formats) <= set(FORMATS):
        raise RetinaError(f"choose formats among {', '.join(FORMATS)}")
    for folder in (out / kind for kind in formats):
        if folder.is_relative_to(project.folder):
            raise RetinaError("export to a folder outside the project's own")
        if any((project.images / name).is_relative_to(folder) for name in names):
            raise RetinaError(f"{folder} holds original photographs; export somewhere else")
    for path in (out / name for name in (*formats, MANIFEST)):
        if path.exists() and not overwrite:
            raise RetinaError(f"{path} exists; choose an empty folder, or overwrite")


def _encoded(kind: str, labels: np.ndarray, analysis: Analysis) -> list[tuple[bytes, Content]]:
    """Pictures are encoded afresh, so that no EXIF or DICOM field goes along."""
    if kind == "masks":
        masks = (structure_mask(labels, structure).view(np.uint8) for structure in STRUCTURES)
        return [(encode_labels(mask, "mask"), "drawing") for mask in masks]
    if kind == "overlay":
        drawing = overlay(analysis.photograph.pixels, labels)
        with suppress(RetinaError):  # A picture that is no photograph may have no field of view.
            drawing = only_the_field(drawing, analysis.result("frame_field"))
        return [(encode_png(drawing), "drawing")]
    if kind == "training":
        photograph = encode_png(analysis.photograph.pixels)
        return [(photograph, "photograph"), (encode_labels(labels, "rite"), "drawing")]
    return [(encode_labels(labels, kind), "drawing")]  # type: ignore[arg-type]


def _plain_row(name: str, decisions: Decisions, state: str) -> Row:
    return {
        "file": name,
        "state": state,
        "grader": decisions.grader,
        "edits": decisions.edits,
        "active_seconds": decisions.active_seconds,
        "note": decisions.note,
    }


def _exported_row(name: str, lookup: Lookup, analysis: Analysis) -> Row:
    source, is_missing = label_source(analysis), bool(lookup.file_problem)
    size = PixelSize()
    if any(analysis.pixel_sizes) and not is_missing:
        # Only an estimate needs the disc, and thus the seconds that torch takes to load.
        name_of_size = "pixel_size" if analysis.pixel_sizes.from_disc else "stated_pixel_size"
        size = analysis.result(name_of_size)
    row = _plain_row(name, analysis.decisions, analysis.decisions.state(is_segmented=True))
    return (
        row
        | provenance(analysis)
        | {
            "photograph": "missing" if is_missing else "ok",
            "model": " + ".join(model.name for model in source.models),
            "model_sha256": " + ".join(model.sha256 for model in source.models),
            "best_quality": "yes" if source.flips else "",
            "pixel_size_um": size.micrometres,
            "pixel_size_from": size.source,
            "photograph_sha256": lookup.place.identity.sha256,
            "decisions_from": analysis.decisions_from,
        }
    )
