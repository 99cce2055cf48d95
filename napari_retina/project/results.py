"""The one way from a photograph to its results, for the panel, the commands and Python.

Nothing else chooses the labels, the disc, the model or the pixel size.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from napari_retina.analysis.analysis import Analysis, Cache
from napari_retina.analysis.inputs import PixelSizes, Segmentation, checked_models
from napari_retina.batch.workers import Workers, cores
from napari_retina.errors import RetinaError
from napari_retina.io.images import PathLike, load_photograph
from napari_retina.io.pixel_sizes import check_pixel_size
from napari_retina.project.cache import CACHE_FOLDER, FolderCache
from napari_retina.project.library import Library
from napari_retina.project.lookup import Lookup
from napari_retina.project.models import model_in_use
from napari_retina.project.project import Project
from napari_retina.project.scale import read_scale

MOST_PROCESSES_ON_A_GPU = 4  # Each holds its own copy of the networks there.


@dataclass(frozen=True)
class Options:
    """What a run or a window chooses in place of the project's own settings."""

    models: tuple[str, ...] | None = None
    flips: bool = False
    device: str = "auto"
    pixel_size_um: float | None = None
    listed_sizes: dict[Path, float] | None = None  # These come from a table, by photograph.
    size_from_disc: bool = False
    widths: Literal["photograph", "mask"] = "photograph"
    force: bool = False  # Every photograph is segmented and measured, whatever the checks say.
    keeps_predictions: bool = False  # A window does; for a cohort they would fill the disk.
    spare_cores: int = 0  # A window keeps one for itself while a cohort is measured.

    def segmentation(self, projects: Sequence[Project], use_anyway: bool = False) -> Segmentation:
        models = self.models or (model_in_use(*projects),)
        return Segmentation(models, self.flips, self.device, checks=not (self.force or use_anyway))

    def workers(self, count: int | None = None, scheduler: str | None = None) -> Workers:
        """Choose what measures a cohort: by default, a process on each core."""
        if scheduler or (count or cores()) == 1:
            return Workers(count, scheduler)
        from napari_retina.models.devices import choose_device  # This imports torch.

        if count is None and choose_device(self.device).type != "cpu":
            count = min(cores(), MOST_PROCESSES_ON_A_GPU)
        return Workers(count, processes=True, spare_cores=self.spare_cores)


def analysis_of(lookup: Lookup, options: Options) -> Analysis:
    """Where projects lie inside one another, each setting comes from the nearest that has it."""
    place, decisions = lookup.place, lookup.annotation.decisions
    names = {one.catalogue.project: one.name for one in lookup.around if one.catalogue.project}
    scales = {project: read_scale(project) for project in names}
    if options.listed_sizes is None:
        listed = _first(scales[p].listed_size(name, place.identity) for p, name in names.items())
    else:
        listed = options.listed_sizes.get(lookup.path) if lookup.path else None
    settings = [scale.pixel_size_um for scale in scales.values()]
    setting = _first([options.pixel_size_um, *settings, decisions.pixel_size_um])
    from_disc = options.size_from_disc or any(scale.from_disc for scale in scales.values())

    cache = Cache()
    if lookup.project or options.keeps_predictions:
        cache = FolderCache(place.catalogue.folder / CACHE_FOLDER, options.keeps_predictions)
    return Analysis(
        lookup.photograph,
        lookup.annotation,
        options.segmentation(list(names), decisions.use_anyway),
        PixelSizes(listed, lookup.dicom.pixel_size, setting, from_disc),
        options.widths,
        lookup.dicom.eye,
        name=place.name or (lookup.path.name if lookup.path else ""),
        decisions_from=lookup.decisions_from,
        problem=lookup.obstacle,
        cache=cache,
    )


def _first(sizes: Iterable[float | None]) -> float | None:
    return next(filter(None, sizes), None)


def checked_options(
    model: PathLike | Sequence[PathLike] | None,
    flips: bool,
    device: str,
    pixel_size_um: float | None = None,
    size_from_disc: bool = False,
    widths: Literal["photograph", "mask"] = "photograph",
    force: bool = False,
) -> Options:
    if widths not in ("photograph", "mask"):
        raise RetinaError(f"widths come from the 'photograph' or the 'mask', not from '{widths}'")
    options = Options(
        flips=flips, device=device, size_from_disc=size_from_disc, widths=widths, force=force
    )
    if model is not None:
        members = [model] if isinstance(model, str) or not isinstance(model, Sequence) else model
        options = replace(options, models=checked_models(list(map(str, members)), device))
    if pixel_size_um is not None:
        options = replace(options, pixel_size_um=check_pixel_size(pixel_size_um))
    return options


def analyse(
    photograph: np.ndarray | PathLike,
    project: Project | None = None,
    model: PathLike | Sequence[PathLike] | None = None,
    flips: bool = False,
    device: str = "auto",
    pixel_size_um: float | None = None,
    size_from_disc: bool = False,
    widths: Literal["photograph", "mask"] = "photograph",
    force: bool = False,
) -> Analysis:
    """Get a photograph's results as the panel and the `measure` command get them.

    Corrections, a placed disc and whatever else was decided are found in the project around the
    file, or among the drafts. Nothing is computed until it is asked for.

    Parameters
    ----------
    photograph : path or ndarray
    project : Project, optional
        The project to look in, if it is not the folder's own: a second grader's, for instance.
    model : str or path, or a list of them, optional
        What segments a photograph that nobody has labelled. By default it is the project's model.
    flips : bool
        Whether to average four mirror images, which is a little better and slower.
    device : str
        "auto", "cpu", "cuda", "cuda:N" or "mps".
    pixel_size_um : float, optional
        The size of a pixel on the retina, in micrometres, in place of the project's setting.
    size_from_disc : bool
        Whether to estimate a pixel size from the disc's diameter if none is known.
    widths : {"photograph", "mask"}
        Where widths are read. "mask" takes the labels' own, as AutoMorph and PVBM do.
    force : bool
        Whether to segment and measure a photograph that is rejected, or seems to be no fundus.

    Returns
    -------
    Analysis
        Its `row` is the table's, and says what went wrong if anything did. Its `labels` and
        `measurement` raise `RetinaError` in that case.

    Examples
    --------
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> analysis = retina.analyse(PHOTOGRAPH)
    >>> analysis.row["status"], analysis.row["labels"]
    ('ok', 'predicted')
    >>> analysis.row["avr"] == analysis.measurement.values["avr"]
    True
    """
    options = checked_options(model, flips, device, pixel_size_um, size_from_disc, widths, force)
    library = Library()
    if isinstance(photograph, np.ndarray):
        lookup = library.look_up_pixels(load_photograph(photograph))
    else:
        lookup = library.look_up(Path(photograph), project)
    library.save_indexes()
    return analysis_of(lookup, options)
