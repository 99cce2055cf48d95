"""The one path from a photograph to a prediction, for every model and every interface."""

from collections import defaultdict
from statistics import fmean

import numpy as np

from napari_retina.errors import RetinaError
from napari_retina.imaging.field import FieldOfView, find_field_of_view
from napari_retina.imaging.frame import Frame
from napari_retina.imaging.kind import is_monochrome, with_dark_vessels
from napari_retina.imaging.plausibility import check_picture, has_vessel_trees
from napari_retina.imaging.quality import grade_quality
from napari_retina.imaging.resample import resize
from napari_retina.io.images import PathLike, load_photograph
from napari_retina.models.card import Design
from napari_retina.models.catalog import DEFAULT_MODEL
from napari_retina.models.model import Model, ModelChoice, resolve_models
from napari_retina.models.prediction import Prediction
from napari_retina.models.preprocessing import preprocess
from napari_retina.models.survey import scaled_field, survey
from napari_retina.progress import Progress
from napari_retina.vessels.classes import ARTERY, CROSSING, UNKNOWN, VEIN

PREPROCESSING_SHARE = 0.2  # Progress counts preprocessing as this share of a model's work.
LARGEST_FRAME = 2560  # A wide field is enlarged to about this many pixels at most.


def segment(
    photograph: np.ndarray | PathLike,
    model: ModelChoice = DEFAULT_MODEL,
    device: str = "auto",
    flips: bool = False,
) -> np.ndarray:
    """Label the arteries and veins of a fundus photograph.

    Parameters
    ----------
    photograph : ndarray of shape (rows, cols, 3) or (rows, cols), or path
        An RGB or grey photograph, or its file.
    model : str, path, Model, or a list of them
        A shipped model's name, a model file or a loaded model. A list is averaged.
    device : str
        "auto", "cpu", "mps", "cuda", or one GPU such as "cuda:1".
    flips : bool
        Whether to average four mirror images, which is a little more accurate and slower.

    Returns
    -------
    labels : ndarray of uint8, shape (rows, cols)
        0 is background, 1 artery, 2 vein, 3 crossing and 4 a vessel of unknown type.
        All vessels of a grey photograph or an angiogram are of unknown type.

    Raises
    ------
    RetinaError
        If the picture is no fundus photograph, or the model or the device cannot be used.

    See Also
    --------
    predict : Also keeps the probabilities.

    Examples
    --------
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> labels = retina.segment(PHOTOGRAPH)
    >>> labels.shape
    (1411, 1411)
    >>> bool((labels == retina.ARTERY).any())
    True
    """
    return predict(photograph, model, device, flips=flips).labels


def predict(
    photograph: np.ndarray | PathLike,
    model: ModelChoice = DEFAULT_MODEL,
    device: str = "auto",
    progress: Progress = lambda share: None,
    check: bool = True,
    flips: bool = False,
    field: FieldOfView | None = None,
) -> Prediction:
    """Label the vessels of a fundus photograph, and keep the model's probabilities.

    Parameters
    ----------
    photograph : ndarray of shape (rows, cols, 3) or (rows, cols), or path
        An RGB or grey photograph, or its file.
    model : str, path, Model, or a list of them
        A shipped model's name, a model file or a loaded model. A list is averaged.
    device : str
        "auto", "cpu", "mps", "cuda", or one GPU such as "cuda:1".
    progress : callable
        Called with the share of the work that is done, from 0 to 1. An exception from it stops
        the work.
    check : bool
        Whether to refuse a picture that does not look like a fundus photograph.
    flips : bool
        Whether to average four mirror images, which is a little more accurate and slower.
    field : FieldOfView, optional
        The photograph's field of view, whose diameter is taken as the eye's scale. Without it,
        the field is found and then scaled to the eye, which matters for wide fields and crops.

    Returns
    -------
    Prediction
        The labels at the photograph's size, the probabilities, and the models that made them.

    Raises
    ------
    RetinaError
        If the picture is refused, `field` is that of a photograph of another size, or the model
        or the device cannot be used.

    Examples
    --------
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> prediction = retina.predict(PHOTOGRAPH)
    >>> prediction.labels.shape
    (1411, 1411)
    >>> sorted(prediction.maps)
    ['artery', 'vein', 'vessel']
    """
    models = resolve_models(model, device)
    designs = [member.card.design for member in models]
    if any(design.task == "tracing" for design in designs):
        raise RetinaError("that model follows clicks, and cannot segment a photograph")
    if not all("vessel" in design.classes for design in designs):
        raise RetinaError("that model finds the disc and the fovea, not vessels")
    progress(0)
    image = load_photograph(photograph)
    is_scaled = field is not None
    field = field or find_field_of_view(image)
    if field.shape != image.shape[:2]:
        raise RetinaError("the field of view belongs to a photograph of another size")
    if not is_scaled:
        field = scaled_field(field, survey(image, field))
    if check:
        check_picture(image, field)

    image = with_dark_vessels(image, field)
    frame, maps = _mean_probabilities(models, image, field, progress, flips)
    if check and not has_vessel_trees(maps["vessel"] > 0.5, frame):
        raise RetinaError(_why_no_vessel_tree(models, image, field))
    if is_monochrome(image):
        # Without colour the types are unproven (see docs/formats.md), so none are given.
        maps = {"vessel": maps["vessel"]}
    labels = _threshold(frame, maps, designs)
    progress(1)
    return Prediction(labels, frame, maps, tuple(member.id for member in models), flips)


def _why_no_vessel_tree(models: list[Model], image: np.ndarray, field: FieldOfView) -> str:
    """The disc and the grade need no vessel model, so they tell whether the model is at fault."""
    disc = survey(image).landmarks.disc
    if disc is None:
        return "the model found no vessel tree: this is no fundus photograph, or too poor a one"
    quality = grade_quality(image, field, (*disc.centre, disc.radius))
    if quality.grade == "reject":
        return f"the model found no vessel tree, as the photograph is too poor: {quality.cause}"
    names = " with ".join(model.card.name for model in models)
    return (
        f"the model {names} found no vessel tree, although the photograph is graded "
        f"{quality.grade}; try another model"
    )


def _mean_probabilities(
    models: list[Model], image: np.ndarray, field: FieldOfView, progress: Progress, flips: bool
) -> tuple[Frame, dict[str, np.ndarray]]:
    """Run each model in its own frame, and average the results in the finest of those frames."""
    frames = [_working_frame(field, model.card.design) for model in models]
    finest = max(frames, key=lambda frame: frame.diameter)

    votes: dict[str, list[np.ndarray]] = defaultdict(list)
    for index, (model, frame) in enumerate(zip(models, frames, strict=True)):

        def report(share: float, finished: int = index) -> None:
            done = finished + PREPROCESSING_SHARE + (1 - PREPROCESSING_SHARE) * share
            progress(done / len(models))

        design = model.card.design
        inputs = preprocess(image, frame, design.preprocessing)
        outputs = model.probabilities(inputs, report, flips)
        for channel, structure in enumerate(design.classes):
            votes[structure].append(resize(outputs[..., channel], finest.shape))
    means = {structure: np.mean(maps, axis=0) * finest.mask for structure, maps in votes.items()}
    return finest, means


def _working_frame(field: FieldOfView, design: Design) -> Frame:
    """Choose a model's frame. That of a wide field is limited, as it would take gigabytes."""
    diameter = design.working_diameter(field.diameter)
    extent = float(np.ptp(field.outline, axis=0).max())
    largest_side = max(LARGEST_FRAME, extent, 2 * diameter)
    return Frame(field, min(diameter, largest_side * field.diameter / extent))


def _threshold(frame: Frame, maps: dict[str, np.ndarray], designs: list[Design]) -> np.ndarray:
    """Turn probabilities into labels.

    This is done at the photograph's own size, as a vessel's edge falls between the frame's pixels.
    """
    vessel_threshold = fmean(design.threshold for design in designs)
    crossing_threshold = fmean(design.crossing_threshold for design in designs)
    is_vessel = resize(maps["vessel"], frame.box_shape) > vessel_threshold
    types = np.array(UNKNOWN)
    if "artery" in maps:
        artery = resize(maps["artery"], frame.box_shape)[is_vessel]
        vein = resize(maps["vein"], frame.box_shape)[is_vessel]
        is_crossing = np.minimum(artery, vein) > crossing_threshold
        types = np.select([is_crossing, artery > vein], [CROSSING, ARTERY], VEIN)
    labels = np.zeros(frame.field.shape, np.uint8)
    labels[frame.box][is_vessel] = types
    return labels
