"""Label files in the codings that other tools use. docs/formats.md describes them."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from PIL import Image, UnidentifiedImageError

from napari_retina.errors import RetinaError, naming
from napari_retina.io.atomic import write_atomically
from napari_retina.io.dicom import is_dicom
from napari_retina.io.images import PathLike, as_photograph, encode_png, read_pixels
from napari_retina.io.mask_sets import mask_set
from napari_retina.io.tags import CODING_TAG, with_tag
from napari_retina.vessels.classes import ARTERY, CROSSING, UNKNOWN, VEIN, check_labels

Coding = Literal["rite", "rrwnet", "index", "mask"]

BLACK = (0, 0, 0)
WHITE = (255, 255, 255)
RED = (255, 0, 0)
GREEN = (0, 255, 0)
BLUE = (0, 0, 255)
CYAN = (0, 255, 255)
MAGENTA = (255, 0, 255)
YELLOW = (255, 255, 0)

# The colours are in the order of the classes: background, artery, vein, crossing and unknown.
COLOURS = {"rite": (BLACK, RED, BLUE, GREEN, WHITE), "rrwnet": (BLACK, MAGENTA, CYAN, WHITE, BLUE)}

# Vessels never cover more than this share of an image.
MOST_VESSEL_SHARE = 0.6
# This share of the labelled pixels may have another colour without casting doubt on the coding.
STRAY_SHARE = 0.02


def write_labels(path: PathLike, labels: np.ndarray, coding: Coding = "rite") -> None:
    """Write labels to a PNG file, which names its own coding.

    Parameters
    ----------
    path : path
        The file to write. Its folder is made if need be.
    labels : (rows, cols) ndarray of int
        0 is background, 1 artery, 2 vein, 3 crossing and 4 a vessel of unknown type.
    coding : {"rite", "rrwnet", "index", "mask"}
        RITE's colours, RRWNet's colours, the classes' numbers, or one mask of all vessels.

    Examples
    --------
    >>> import numpy as np
    >>> import napari_retina as retina
    >>> retina.write_labels("labels.png", np.array([[0, 1], [2, 0]]))
    >>> retina.load_photograph("labels.png")[0, 1].tolist()
    [255, 0, 0]
    """
    write_atomically(Path(path), encode_labels(labels, coding))


def encode_labels(labels: np.ndarray, coding: Coding) -> bytes:
    labels = check_labels(labels)
    if coding in COLOURS:
        palette = np.resize(np.array(COLOURS[coding], np.uint8), (256, 1, 3))
        pixels = cv2.applyColorMap(labels, palette)
    elif coding == "index":
        pixels = labels
    elif coding == "mask":
        pixels = (labels > 0).astype(np.uint8) * 255
    else:
        raise RetinaError(f"'{coding}' is no coding; choose rite, rrwnet, index or mask")
    # The file names its coding, so that reading it back is never ambiguous.
    return with_tag(encode_png(pixels), CODING_TAG, coding)


def overlay(photograph: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Draw the labels on a copy of the photograph, in RITE's colours."""
    is_vessel = labels > 0
    colours = np.array(COLOURS["rite"])[labels[is_vessel]]
    picture = photograph.copy()
    picture[is_vessel] = 0.3 * photograph[is_vessel] + 0.7 * colours
    return picture


def read_labels(path: PathLike, coding: Coding | None = None) -> np.ndarray:
    """Read a label file. An artery or vein mask is read together with the others of its set.

    Parameters
    ----------
    path : path
        An image file in one of the codings of docs/formats.md.
    coding : {"rite", "rrwnet", "index", "mask"}, optional
        By default it is worked out from the pixels.

    Returns
    -------
    (rows, cols) ndarray of uint8
        0 is background, 1 artery, 2 vein, 3 crossing and 4 a vessel of unknown type, which is
        what a binary mask gives.

    Raises
    ------
    RetinaError
        If the file cannot be read, or fits no coding or several.

    Examples
    --------
    >>> import numpy as np
    >>> import napari_retina as retina
    >>> retina.write_labels("labels.png", np.array([[0, 1], [2, 0]]), "rrwnet")
    >>> retina.read_labels("labels.png").tolist()
    [[0, 1], [2, 0]]
    """
    labels = _read_one(Path(path), coding)
    mask_files = mask_set(Path(path))
    if not mask_files:
        return labels
    has_types = (labels & (ARTERY | VEIN)).any()
    if has_types:
        return labels
    return _read_mask_set(mask_files, labels.shape)


def _read_mask_set(files: dict[str, Path], shape: tuple[int, ...]) -> np.ndarray:
    """Combine an artery mask, a vein mask and perhaps a mask of all vessels into labels."""
    masks = {}
    for structure, file in files.items():
        with naming(f"its {structure} mask"):
            mask = _read_one(file, "mask")
            masks[structure] = check_labels(mask, shape) > 0
    labels = np.zeros(shape, np.uint8)
    if "vessel" in masks:
        labels[masks["vessel"]] = UNKNOWN
    labels[masks["artery"]] = ARTERY
    labels[masks["vein"]] = VEIN
    labels[masks["artery"] & masks["vein"]] = CROSSING
    return labels


def _read_one(path: Path, coding: Coding | None) -> np.ndarray:
    pixels = read_pixels(path)
    if is_dicom(path):
        raise RetinaError("it is a DICOM photograph, not a label file")
    # Pillow cannot open some TIFFs, which are then read without a tag or a palette.
    with suppress(UnidentifiedImageError), Image.open(path) as image:
        coding = coding or image.info.get(CODING_TAG)
        has_palette = image.mode == "P"
        if has_palette and (coding == "index" or not _is_drawing(as_photograph(pixels))):
            indices = read_pixels(path, palette=False)
            if indices.max() <= UNKNOWN:  # The palette only serves to make the classes visible.
                pixels = indices

    picture = _as_grey_or_rgb(pixels)
    decode = _from_grey if picture.ndim == 2 else _from_colours
    labels = decode(picture, coding)
    if coding is None and np.count_nonzero(labels) > MOST_VESSEL_SHARE * labels.size:
        raise RetinaError("most of it would be vessel; the background must be black")
    if not labels.any() and pixels.ndim == 3 and (pixels != pixels[0, 0]).any():
        raise RetinaError("what is drawn in it is black or too dark to be a label")
    return labels


def _as_grey_or_rgb(pixels: np.ndarray) -> np.ndarray:
    """Return one channel if the picture is grey, however it was stored, and otherwise 8-bit RGB."""
    if pixels.ndim == 2:
        return pixels
    rgb = as_photograph(pixels)
    red, green, blue = np.moveaxis(rgb, -1, 0)
    is_grey = np.array_equal(red, green) and np.array_equal(red, blue)
    return red if is_grey else rgb


def _from_grey(pixels: np.ndarray, coding: Coding | None) -> np.ndarray:
    brightest = pixels.max()
    if coding == "index" or (coding is None and 1 < brightest <= UNKNOWN):
        return check_labels(pixels.astype(np.int32))
    # A mask has one level besides black, or many if it has soft edges or was saved as JPEG.
    # A few distinct levels are the classes of some other coding.
    levels = np.unique(pixels[pixels > 0])
    has_a_few_levels = 1 < len(levels) < 8 and levels[0] < 0.9 * brightest
    if has_a_few_levels and pixels.min() == 0:
        listed = ", ".join(str(level) for level in levels)
        raise RetinaError(f"its grey levels 0, {listed} are no known coding")
    if not _is_drawing(pixels, brightest):
        raise RetinaError("it has many grey levels, so it is neither a mask nor class indices")
    class_of_white = COLOURS[coding].index(WHITE) if coding in COLOURS else UNKNOWN
    is_white = pixels > brightest / 2
    return is_white.astype(np.uint8) * class_of_white


def _from_colours(colours: np.ndarray, coding: Coding | None) -> np.ndarray:
    if not _is_drawing(colours):
        raise RetinaError("its colours are not those of a label file; is it a photograph?")
    corners = _nearest_corner(colours)
    if not coding:
        counts = np.bincount(corners[corners > 0], minlength=8)
        coding = _guess_colour_coding(counts)
    if coding == "index":
        raise RetinaError("it is in colour, so it does not hold class indices")
    # A colour that the coding lacks still counts as vessel. OpenCV needs a table of 256 entries.
    class_of_corner = np.full(256, UNKNOWN, np.uint8)
    for label, colour in enumerate(COLOURS.get(coding, [BLACK])):
        class_of_corner[_nearest_corner(np.array(colour))] = label
    return cv2.LUT(corners, class_of_corner)


def _guess_colour_coding(counts: np.ndarray) -> Coding:
    """Choose a coding from the number of labelled pixels at each corner of the RGB cube."""

    def has(*colours: tuple[int, int, int]) -> bool:
        corners = _nearest_corner(np.array(colours))
        return counts[corners].sum() > STRAY_SHARE * counts.sum()

    has_rite_colours = has(RED, GREEN)
    has_rrwnet_colours = has(MAGENTA, CYAN)
    if has_rite_colours and has_rrwnet_colours:
        raise RetinaError("it mixes RITE colours (red, green) with RRWNet's (magenta, cyan)")
    if not has_rite_colours and not has_rrwnet_colours and has(BLUE):
        raise RetinaError(
            "its coding is ambiguous: blue is a vein in RITE and unknown in RRWNet; name the coding"
        )
    if has(YELLOW):
        raise RetinaError("it has yellow, which is in no known coding")
    return "rrwnet" if has_rrwnet_colours else "rite"


def _nearest_corner(colours: np.ndarray) -> np.ndarray:
    """Number each colour by the nearest corner of the RGB cube, from 0 for black to 7 for white."""
    is_high = (colours > 127).view(np.uint8)
    return 4 * is_high[..., 0] + 2 * is_high[..., 1] + is_high[..., 2]


def _is_drawing(pixels: np.ndarray, white: float = 255) -> bool:
    """Tell whether most values are near black or white, as in a drawing that may be a JPEG."""
    # A large image is sampled. The step is no multiple of three, so it visits every channel.
    step = 7 if pixels.size > 10**6 else 1
    sample = pixels.ravel()[::step]
    lit_count = np.count_nonzero(sample > white / 5)
    bright_count = np.count_nonzero(sample > white * 0.7)
    midtone_count = lit_count - bright_count
    return bool(midtone_count <= 0.3 * lit_count)
