"""Image files and arrays, as users have them, turned into 8-bit RGB."""

import os
from pathlib import Path

import cv2
import imagecodecs
import numpy as np
import tifffile
from PIL import ExifTags, Image, UnidentifiedImageError

from napari_retina.errors import RetinaError
from napari_retina.io import dicom
from napari_retina.io.atomic import write_atomically

PathLike = str | os.PathLike[str]

MOST_PIXELS = 100_000_000
TOO_LARGE = f"it has more than {MOST_PIXELS // 10**6} megapixels"

TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")

# EXIF orientation: whether to swap the axes, then the steps along rows and columns.
UPRIGHT = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}


def load_photograph(source: np.ndarray | PathLike) -> np.ndarray:
    """Read a photograph as 8-bit RGB. A file is turned upright by its EXIF tag.

    Parameters
    ----------
    source : path or ndarray
        A file in one of the formats of docs/formats.md, or grey, RGB or RGBA pixels of any depth.

    Returns
    -------
    (rows, cols, 3) ndarray of uint8

    Raises
    ------
    RetinaError
        If it is no image, is damaged, or has more than 100 megapixels.

    Examples
    --------
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> retina.load_photograph(PHOTOGRAPH).shape
    (1411, 1411, 3)
    """
    return as_photograph(source if isinstance(source, np.ndarray) else read_pixels(source))


def read_pixels(path: PathLike, palette: bool = True) -> np.ndarray:
    """Decode an image file upright, at its own bit depth, as grey or RGB with or without alpha.

    Without `palette`, a file that has one gives its indices.
    """
    try:
        pixels, orientation = _decode(Path(path), palette)
    except Image.DecompressionBombError as error:
        raise RetinaError(TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise RetinaError("it is not an image file, or its header is damaged") from error
    except RetinaError:
        raise
    except Exception as error:  # each decoder has its own kinds
        cause = getattr(error, "strerror", None) or f"it is truncated or damaged ({error})"
        raise RetinaError(cause) from error
    swap, row_step, col_step = UPRIGHT.get(orientation, (False, 1, 1))
    return (pixels.swapaxes(0, 1) if swap else pixels)[::row_step, ::col_step]


def _decode(path: Path, palette: bool) -> tuple[np.ndarray, int]:
    """The stored pixels and the EXIF orientation that they still need."""
    if dicom.is_dicom(path):
        _check_size(*dicom.read_size(path))
        return dicom.read_dicom(path), 1
    with path.open("rb") as file:
        if file.peek(4)[:4] in TIFF_STARTS and (decoded := _decode_tiff(path)):
            return decoded
        with Image.open(file) as image:
            _check_size(image.height, image.width)
            return _decode_picture(image, path, palette)


def _decode_tiff(path: Path) -> tuple[np.ndarray, int] | None:
    """Grey and RGB of any depth. Palettes and CMYK are left to Pillow."""
    with tifffile.TiffFile(path) as tiff:
        page, series, kinds = tiff.pages.first, tiff.series[0], tifffile.PHOTOMETRIC
        if page.photometric not in (kinds.RGB, kinds.MINISBLACK) and page.bitspersample != 1:
            return None
        _check_size(page.imagelength, page.imagewidth)
        others = {
            a: n for a, n in zip(series.axes, series.shape, strict=True) if a not in "YX" and n > 1
        }
        if others and list(others) != ["S"] and others != {"C": 3}:  # ImageJ's colour is "C"
            raise RetinaError("it is a stack of several images, not one")
        if series.size < (tiff.imagej_metadata or {}).get("images", 1) * page.size:
            raise OSError("channels are missing")
        pixels = series.asarray()
        for axis in others:
            pixels = np.moveaxis(pixels, series.axes.index(axis), -1)
        shape = (page.imagelength, page.imagewidth, *others.values())
        return pixels.reshape(shape), int(page.tags.valueof("Orientation", 1))


def _check_size(rows: int, cols: int) -> None:
    if rows * cols > MOST_PIXELS:
        raise RetinaError(TOO_LARGE)


def _decode_picture(image: Image.Image, path: Path, palette: bool) -> tuple[np.ndarray, int]:
    # Pillow cuts 16-bit colour to its top 8 bits, which leaves 16 levels of a 12-bit camera.
    if image.format == "PNG" and palette:
        tags = image.getexif() if "exif" in image.info else Image.Exif()
        return imagecodecs.png_decode(path.read_bytes()), tags.get(ExifTags.Base.Orientation, 1)
    orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    if image.format == "PPM":
        with_depth = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
        if with_depth is None:
            raise OSError("too few pixels")
        return (with_depth[..., ::-1] if with_depth.ndim == 3 else with_depth), 1
    direct = image.mode.startswith(("RGB", "L", "I", "F")) or not palette
    pixels = np.asarray(image if direct else image.convert("RGB"))
    return pixels, 1 if image.format == "TIFF" else orientation  # Pillow turns TIFFs itself


def write_png(path: Path, pixels: np.ndarray) -> None:
    write_atomically(path, encode_png(pixels))


def encode_png(pixels: np.ndarray) -> bytes:
    pixels = np.ascontiguousarray(pixels)
    png = imagecodecs.PNG
    return bytes(imagecodecs.png_encode(pixels, 1, filter=png.FILTER.UP, strategy=png.STRATEGY.RLE))


def as_photograph(pixels: np.ndarray) -> np.ndarray:
    """Grey, RGB or RGBA of any bit depth as (rows, cols, 3) uint8. Transparent becomes black."""
    channels = pixels[..., None] if pixels.ndim == 2 else pixels
    if channels.ndim != 3 or channels.shape[2] > 4 or channels.size == 0:
        raise RetinaError(f"a photograph has the shape (rows, cols, 3), not {pixels.shape}")
    _check_size(*channels.shape[:2])
    if channels.shape[2] in (2, 4):
        alpha = channels[..., -1:]
        channels = channels[..., :-1] * (alpha >= alpha.max() / 2)
    channels = np.ascontiguousarray(_to_8_bits(channels))
    return channels if channels.shape[2] == 3 else cv2.cvtColor(channels, cv2.COLOR_GRAY2RGB)


def _to_8_bits(pixels: np.ndarray) -> np.ndarray:
    if pixels.dtype == np.uint8:
        return pixels
    values = np.maximum(np.nan_to_num(pixels.astype(np.float32), copy=False, posinf=0), 0)
    # Cameras store 10, 12 or 14 bits in 16, and floats run to 1 or to 255.
    brightest = values.max()
    whites = (1.5, 255, 1023, 4095, 16383, 65535, brightest)
    white = next(white for white in whites if brightest <= white)
    values *= 255 / (max(1, brightest) if white == 1.5 else white)
    return np.rint(values).astype(np.uint8)
