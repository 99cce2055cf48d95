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

TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")

# Each EXIF orientation is undone by swapping the axes or not, and then by these steps along the
# rows and the columns.
UPRIGHT = 1
ORIENTATION_FIXES = {
    UPRIGHT: (False, 1, 1),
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
    pixels = source if isinstance(source, np.ndarray) else read_pixels(source)
    return as_photograph(pixels)


def read_pixels(path: PathLike, palette: bool = True) -> np.ndarray:
    """Decode an image file upright, at its own bit depth, as grey or RGB with or without alpha.

    If `palette` is False, a file with a palette gives its indices instead of their colours.
    """
    try:
        pixels, orientation = _decode(Path(path), palette)
    except Image.DecompressionBombError as error:
        raise RetinaError(TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise RetinaError("it is not an image file, or its header is damaged") from error
    except RetinaError:
        raise
    except Exception as error:  # Each decoder raises its own kinds of error.
        cause = getattr(error, "strerror", None) or f"it is truncated or damaged ({error})"
        raise RetinaError(cause) from error
    swap_axes, row_step, col_step = ORIENTATION_FIXES.get(orientation, ORIENTATION_FIXES[UPRIGHT])
    if swap_axes:
        pixels = pixels.swapaxes(0, 1)
    return pixels[::row_step, ::col_step]


def _decode(path: Path, palette: bool) -> tuple[np.ndarray, int]:
    """Return the stored pixels, and the EXIF orientation that has yet to be applied to them."""
    if dicom.is_dicom(path):
        rows, cols = dicom.read_size(path)
        _check_size(rows, cols)
        return dicom.read_dicom(path), UPRIGHT
    with path.open("rb") as file:
        if file.peek(4).startswith(TIFF_SIGNATURES):
            decoded = _decode_tiff(path)
            if decoded is not None:
                return decoded
        with Image.open(file) as image:
            _check_size(image.height, image.width)
            return _decode_opened(image, path, palette)


def _decode_tiff(path: Path) -> tuple[np.ndarray, int] | None:
    """Decode grey and RGB of any depth. Return None for palettes and CMYK, which Pillow reads."""
    with tifffile.TiffFile(path) as tiff:
        page = tiff.pages.first
        series = tiff.series[0]
        grey_or_rgb = (tifffile.PHOTOMETRIC.MINISBLACK, tifffile.PHOTOMETRIC.RGB)
        if page.photometric not in grey_or_rgb and page.bitspersample != 1:
            return None
        _check_size(page.imagelength, page.imagewidth)

        extra_axes = {
            axis: length
            for axis, length in zip(series.axes, series.shape, strict=True)
            if axis not in "YX" and length > 1
        }
        # Colour is usually on the axis of samples, "S", but ImageJ stores it as channels, "C".
        is_colour = list(extra_axes) == ["S"] or extra_axes == {"C": 3}
        if extra_axes and not is_colour:
            raise RetinaError("it is a stack of several images, not one")
        imagej_metadata = tiff.imagej_metadata or {}
        if series.size < imagej_metadata.get("images", 1) * page.size:
            raise OSError("channels are missing")

        pixels = series.asarray()
        for axis in extra_axes:
            pixels = np.moveaxis(pixels, series.axes.index(axis), -1)
        shape = (page.imagelength, page.imagewidth, *extra_axes.values())
        orientation = int(page.tags.valueof("Orientation", UPRIGHT))
        return pixels.reshape(shape), orientation


def _check_size(rows: int, cols: int) -> None:
    if rows * cols > MOST_PIXELS:
        raise RetinaError(TOO_LARGE)


def _decode_opened(image: Image.Image, path: Path, palette: bool) -> tuple[np.ndarray, int]:
    """Decode a file that Pillow has opened.

    Pillow cuts 16-bit colour to its top 8 bits, which would leave 16 levels of a 12-bit camera.
    So other libraries decode PNG and PPM.
    """
    if image.format == "PNG" and palette:
        tags = image.getexif() if "exif" in image.info else Image.Exif()
        pixels = imagecodecs.png_decode(path.read_bytes())
        return pixels, tags.get(ExifTags.Base.Orientation, UPRIGHT)
    orientation = image.getexif().get(ExifTags.Base.Orientation, UPRIGHT)
    if image.format == "PPM":
        return _decode_ppm(path), UPRIGHT
    if image.format == "TIFF":
        orientation = UPRIGHT  # Pillow turns a TIFF upright by itself.
    is_grey_or_rgb = image.mode.startswith(("RGB", "L", "I", "F"))
    if palette and not is_grey_or_rgb:
        image = image.convert("RGB")
    return np.asarray(image), orientation


def _decode_ppm(path: Path) -> np.ndarray:
    pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise OSError("too few pixels")
    if pixels.ndim == 3:
        return pixels[..., ::-1]  # OpenCV gives the channels as blue, green and red.
    return pixels


def write_png(path: Path, pixels: np.ndarray) -> None:
    write_atomically(path, encode_png(pixels))


def encode_png(pixels: np.ndarray) -> bytes:
    pixels = np.ascontiguousarray(pixels)
    encoded = imagecodecs.png_encode(
        pixels, level=1, filter=imagecodecs.PNG.FILTER.UP, strategy=imagecodecs.PNG.STRATEGY.RLE
    )
    return bytes(encoded)


def as_photograph(pixels: np.ndarray) -> np.ndarray:
    """Turn grey, RGB or RGBA of any depth into (rows, cols, 3) uint8, black where transparent."""
    channels = pixels[..., None] if pixels.ndim == 2 else pixels
    if channels.ndim != 3 or channels.shape[2] > 4 or channels.size == 0:
        raise RetinaError(f"a photograph has the shape (rows, cols, 3), not {pixels.shape}")
    _check_size(*channels.shape[:2])
    has_alpha = channels.shape[2] in (2, 4)
    if has_alpha:
        alpha = channels[..., -1:]
        is_opaque = alpha >= alpha.max() / 2
        channels = channels[..., :-1] * is_opaque
    channels = np.ascontiguousarray(_to_8_bits(channels))
    if channels.shape[2] == 3:
        return channels
    return cv2.cvtColor(channels, cv2.COLOR_GRAY2RGB)


def _to_8_bits(pixels: np.ndarray) -> np.ndarray:
    if pixels.dtype == np.uint8:
        return pixels
    values = np.nan_to_num(pixels.astype(np.float32), copy=False, posinf=0)
    values = np.maximum(values, 0)
    values *= 255 / _white_level(values.max())
    return np.rint(values).astype(np.uint8)


def _white_level(brightest: float) -> float:
    """Guess which value stands for white, from the brightest one in the image."""
    if brightest <= 1.5:  # These are floats that run to 1, and may overshoot a little.
        return max(1, brightest)
    # Other floats run to 255, and cameras store 10, 12 or 14 bits in 16.
    for bits in (8, 10, 12, 14, 16):
        white = 2**bits - 1
        if brightest <= white:
            return white
    return brightest
