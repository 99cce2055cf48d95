"""DICOM ophthalmic photography. Only pixels and their spacing are read, never patient fields."""

from pathlib import Path

import numpy as np

from napari_retina.errors import RetinaError

DICOM_SUFFIXES = (".dcm", ".dicom")


def is_dicom(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(132)[128:] == b"DICM"


def read_size(path: Path) -> tuple[int, int]:
    """Rows and columns, from the header."""
    import pydicom  # takes a quarter of a second

    header = pydicom.dcmread(path, stop_before_pixels=True)
    if "Rows" not in header or "Columns" not in header:
        raise RetinaError("this DICOM file holds no image")
    if (frames := int(header.get("NumberOfFrames") or 1)) > 1:
        raise RetinaError(f"this DICOM file holds {frames} frames, not one photograph")
    return header.Rows, header.Columns


def read_dicom(path: Path) -> np.ndarray:
    """Grey or RGB, with white the highest value."""
    import pydicom

    dataset = pydicom.dcmread(path)
    pixels = dataset.pixel_array  # decompressed, and YBR turned into RGB
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        return pydicom.pixels.apply_color_lut(pixels, dataset)
    if dataset.PhotometricInterpretation == "MONOCHROME1":
        return 2**dataset.BitsStored - 1 - pixels
    return pixels


def read_pixel_size(path: Path) -> float | None:
    """Micrometres on the retina, if the file is DICOM and its pixels are square."""
    if not is_dicom(path):
        return None
    import pydicom

    spacing = pydicom.dcmread(path, specific_tags=["PixelSpacing"]).get("PixelSpacing")
    millimetres = np.ravel(spacing or [0])
    # Some cameras write the decimal comma of their country.
    millimetres = np.array([float(str(number).replace(",", ".")) for number in millimetres])
    is_usable = millimetres[0] > 0 and np.allclose(millimetres, millimetres[0], rtol=0.01, atol=0)
    return round(1000 * float(millimetres.mean()), 4) if is_usable else None


def read_laterality(path: Path) -> str:
    """Read which eye a DICOM file shows: "left", "right", or "" if the file does not say."""
    if not is_dicom(path):
        return ""
    import pydicom

    keywords = ["ImageLaterality", "Laterality"]
    header = pydicom.dcmread(path, stop_before_pixels=True, force=True)
    # The image's own laterality comes first, because a series may hold both eyes.
    for keyword in keywords:
        code = str(header.get(keyword) or "").strip().upper()
        if code:
            return {"L": "left", "R": "right"}.get(code, "")
    return ""
