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

BLACK, WHITE = (0, 0, 0), (255, 255, 255)
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
CYAN, MAGENTA, YELLOW = (0, 255, 255), (255, 0, 255), (255, 255, 0)

# In the order of the classes: background, artery, vein, crossing, unknown.
COLOURS = {"rite": (BLACK, RED, BLUE, GREEN, WHITE), "rrwnet": (BLACK, MAGENTA, CYAN, WHITE, BLUE)}

MOST_VESSEL = 0.6  # share of an image
STRAY_SHARE = 0.02  # of the labelled pixels may be off-colour without casting doubt on the coding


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
    elif coding in ("index", "mask"):
        pixels = (labels > 0) * np.uint8(255) if coding == "mask" else labels
    else:
        raise RetinaError(f"'{coding}' is no coding; choose rite, rrwnet, index or mask")
    # The file names its coding, so that reading it back is never ambiguous.
    return with_tag(encode_png(pixels), CODING_TAG, coding)


def overlay(photograph: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A picture of the labels on the photograph, in RITE colours."""
    picture, vessels = photograph.copy(), labels > 0
    picture[vessels] = 0.3 * photograph[vessels] + 0.7 * np.array(COLOURS["rite"])[labels[vessels]]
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
    labels, files = _read_one(Path(path), coding), mask_set(Path(path))
    if not files or (labels & CROSSING).any():
        return labels
    masks = {}
    for structure, file in files.items():
        with naming(f"its {structure} mask"):
            masks[structure] = check_labels(_read_one(file, "mask"), labels.shape) > 0
    typed = np.uint8(ARTERY) * masks["artery"] | np.uint8(VEIN) * masks["vein"]
    return np.where(typed, typed, np.uint8(UNKNOWN) * masks.get("vessel", False))


def _read_one(path: Path, coding: Coding | None) -> np.ndarray:
    pixels = read_pixels(path)
    if is_dicom(path):
        raise RetinaError("it is a DICOM photograph, not a label file")
    with suppress(UnidentifiedImageError), Image.open(path) as image:  # Pillow lacks some TIFFs
        coding = coding or image.info.get(CODING_TAG)
        if image.mode == "P" and (coding == "index" or not _is_pure(as_photograph(pixels))):
            indices = read_pixels(path, palette=False)
            if indices.max() <= UNKNOWN:  # the palette only makes the indices visible
                pixels = indices
    plain = pixels if pixels.ndim == 2 else as_photograph(pixels)
    if plain.ndim == 3 and all(np.array_equal(plain[..., 0], plain[..., c]) for c in (1, 2)):
        plain = plain[..., 0]
    labels = _from_grey(plain, coding) if plain.ndim == 2 else _from_colours(plain, coding)
    if coding is None and np.count_nonzero(labels) > MOST_VESSEL * labels.size:
        raise RetinaError("most of it would be vessel; the background must be black")
    if not labels.any() and pixels.ndim == 3 and (pixels != pixels[0, 0]).any():
        raise RetinaError("what is drawn in it is black or too dark to be a label")
    return labels


def _from_grey(pixels: np.ndarray, coding: Coding | None) -> np.ndarray:
    brightest = pixels.max()
    if coding == "index" or (coding is None and 1 < brightest <= UNKNOWN):
        return check_labels(pixels.astype(np.int32))
    # Soft edges and JPEG give many levels. A few more than two are classes of some other coding.
    levels = np.unique(pixels[pixels > 0])
    if 1 < len(levels) < 8 and levels[0] < 0.9 * brightest and pixels.min() == 0:
        raise RetinaError(f"its grey levels 0, {', '.join(map(str, levels))} are no known coding")
    if not _is_pure(pixels, brightest):
        raise RetinaError("it has many grey levels, so it is neither a mask nor class indices")
    white = COLOURS[coding].index(WHITE) if coding in COLOURS else UNKNOWN
    return (pixels > brightest / 2) * np.uint8(white)


def _from_colours(colours: np.ndarray, coding: Coding | None) -> np.ndarray:
    if not _is_pure(colours):
        raise RetinaError("its colours are not those of a label file; is it a photograph?")
    corners = _corner(colours)
    coding = coding or _colour_coding(np.bincount(corners[corners > 0], minlength=8))
    if coding == "index":
        raise RetinaError("it is in colour, so it does not hold class indices")
    classes = np.full(8, UNKNOWN, np.uint8)  # stray colours are still vessel
    for value, colour in enumerate(COLOURS.get(coding, [BLACK])):
        classes[_corner(np.array(colour))] = value
    return cv2.LUT(corners, np.resize(classes, 256))


def _colour_coding(counts: np.ndarray) -> Coding:
    def present(*colours: tuple[int, int, int]) -> bool:
        return counts[_corner(np.array(colours))].sum() > STRAY_SHARE * counts.sum()

    rite, rrwnet = present(RED, GREEN), present(*COLOURS["rrwnet"][ARTERY : VEIN + 1])
    if rite and rrwnet:
        raise RetinaError("it mixes RITE colours (red, green) with RRWNet's (magenta, cyan)")
    if not rite and not rrwnet and present(BLUE):
        raise RetinaError(
            "its coding is ambiguous: blue is a vein in RITE and unknown in RRWNet; name the coding"
        )
    if present(YELLOW):
        raise RetinaError("it has yellow, which is in no known coding")
    return "rrwnet" if rrwnet else "rite"


def _corner(colours: np.ndarray) -> np.ndarray:
    """The nearest corner of the RGB cube, from 0 for black to 7 for white."""
    high = (colours > 127).view(np.uint8)
    return 4 * high[..., 0] + 2 * high[..., 1] + high[..., 2]


def _is_pure(pixels: np.ndarray, white: float = 255) -> bool:
    """Whether values keep to the ends of the range, as in a drawing, even one saved as JPEG."""
    sample = pixels.ravel()[:: 1 + 6 * (pixels.size > 10**6)]
    lit = np.count_nonzero(sample > white / 5)
    return bool(lit - np.count_nonzero(sample > white * 0.7) <= 0.3 * lit)
