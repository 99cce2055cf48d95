"""Photographs as users have them give the same labels as the clean file."""

import struct
import zlib

import cv2
import imagecodecs
import numpy as np
import pydicom
import pytest
import skimage.data
import tifffile
from PIL import ExifTags, Image, ImageOps
from pydicom.encaps import encapsulate
from pydicom.uid import ExplicitVRLittleEndian, JPEGBaseline8Bit, JPEGLosslessSV1, RLELossless

import napari_retina as retina
from napari_retina.io.finding import find_image_names


def write_dicom(path, pixels, colours="RGB", bits=8, syntax=ExplicitVRLittleEndian, frame=None):
    dataset = pydicom.Dataset()
    dataset.SOPClassUID = pydicom.uid.OphthalmicPhotography8BitImageStorage
    dataset.PatientName, dataset.PatientID = "Secret^Name", "SECRET-42"
    dataset.PixelSpacing = [0.0065, 0.0065]
    dataset.set_pixel_data(pixels, colours, bits)
    if frame:
        dataset.file_meta.TransferSyntaxUID, dataset.PixelData = syntax, encapsulate([bytes(frame)])
    elif syntax == RLELossless:
        dataset.compress(syntax)
    dataset.save_as(path, enforce_file_format=True)


def deep(image, bits):
    return np.rint(image * ((2**bits - 1) / 255)).astype(np.uint16)


def with_alpha(image):
    return np.dstack([image, np.full(image.shape[:2], 255, np.uint8)])


LOSSLESS = {
    "a.PNG": lambda path, image: Image.fromarray(image).save(path),
    "rgba.png": lambda path, image: Image.fromarray(with_alpha(image)).save(path),
    "16.png": lambda path, image: imagecodecs.imwrite(path, deep(image, 16)),
    "12 in 16.png": lambda path, image: imagecodecs.imwrite(path, deep(image, 12)),
    "lzw.v2.TIFF": lambda path, image: tifffile.imwrite(path, image, compression="lzw"),
    "12.tif": lambda path, image: tifffile.imwrite(path, deep(image, 12), photometric="rgb"),
    "planar.tif": lambda path, image: tifffile.imwrite(
        path, deep(image, 16).transpose(2, 0, 1), photometric="rgb", planarconfig="separate"
    ),
    "float.tif": lambda path, image: tifffile.imwrite(
        path, np.float32(image / 255), photometric="rgb"
    ),
    "imagej.tif": lambda path, image: tifffile.imwrite(
        path, deep(image, 16).transpose(2, 0, 1), imagej=True, metadata={"axes": "CYX"}
    ),
    "cmyk.tif": lambda path, image: Image.fromarray(image).convert("CMYK").save(path),
    "眼底.ppm": lambda path, image: Image.fromarray(image).save(path),
    "12.ppm": lambda path, image: cv2.imwrite(path, deep(image, 12)[..., ::-1]),
    "глаз.bmp": lambda path, image: Image.fromarray(image).save(path),
    "really a png.jpg": lambda path, image: Image.fromarray(image).save(path, "PNG"),
    "plain.dcm": write_dicom,
    "IM0001": lambda path, image: write_dicom(path, image, syntax=RLELossless),
    "12.dcm": lambda path, image: write_dicom(path, deep(image, 12), bits=12),
    "lossless.dcm": lambda path, image: write_dicom(
        path, image, syntax=JPEGLosslessSV1, frame=imagecodecs.jpeg8_encode(image, lossless=True)
    ),
}
LOSSY = {
    "a.JPEG": lambda path, image: Image.fromarray(image).save(path, quality=97, progressive=True),
    "cmyk.jpg": lambda path, image: Image.fromarray(image).convert("CMYK").save(path, quality=97),
    "a.gif": lambda path, image: Image.fromarray(image).save(path),
    "palette.png": lambda path, image: (
        Image.fromarray(image).quantize(256, Image.Quantize.MEDIANCUT).save(path)
    ),
    "ybr.dcm": lambda path, image: write_dicom(
        path, np.asarray(Image.fromarray(image).convert("YCbCr")), "YBR_FULL"
    ),
    "jpeg.dcm": lambda path, image: write_dicom(
        *(path, image, "YBR_FULL_422", 8, JPEGBaseline8Bit),
        imagecodecs.jpeg8_encode(image, 97, subsampling="422"),
    ),
}


@pytest.mark.parametrize("name", LOSSLESS)
def test_lossless_files_give_the_very_same_pixels(tmp_path, photograph, name):
    LOSSLESS[name](tmp_path / name, photograph)
    assert find_image_names(tmp_path) == [name]
    assert np.array_equal(retina.load_photograph(tmp_path / name), photograph)


@pytest.mark.parametrize("name", LOSSY)
def test_lossy_files_give_nearly_the_same_labels(tmp_path, photograph, labels, name):
    LOSSY[name](tmp_path / name, photograph)
    assert np.abs(retina.load_photograph(tmp_path / name) - photograph.astype(int)).mean() < 2
    assert retina.score(retina.segment(tmp_path / name), labels, centrelines=False)["av_dice"] > 0.8


@pytest.mark.parametrize(
    ("suffix", "mode"), [(".png", "RGB"), (".tif", "RGB"), (".tif", "L"), (".jpg", "RGB")]
)
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_rotation_is_applied_as_viewers_apply_it(
    tmp_path, photograph, orientation, suffix, mode
):
    tags, path = Image.Exif(), tmp_path / f"a{suffix}"
    tags[ExifTags.Base.Orientation] = orientation
    Image.fromarray(photograph[200:260, 50:150]).convert(mode).save(path, exif=tags)
    with path.open("rb") as file, Image.open(file) as image:
        upright = np.asarray(ImageOps.exif_transpose(image).convert("RGB"))
    assert upright.shape[:2] == ((100, 60) if orientation > 4 else (60, 100))
    assert np.array_equal(retina.load_photograph(path), upright)


@pytest.mark.parametrize("colour", [0, 30, 255])
def test_a_plain_border_changes_no_label(photograph, labels, colour):
    padded = np.pad(photograph, ((40, 300), (500, 90), (0, 0)), constant_values=colour)
    assert np.array_equal(retina.segment(padded), np.pad(labels, ((40, 300), (500, 90))))


def test_burnt_in_text_is_no_vessel(photograph, labels):
    marked = np.pad(photograph, ((0, 60), (0, 0), (0, 0)))
    for place in [(4, 22), (200, 685)]:
        cv2.putText(marked, "OS 2026", place, 0, 0.7, (255, 255, 255), 2)
    found = retina.segment(marked)
    assert not found[640:].any()
    assert not found[:30, :110].any()
    assert retina.score(found[:640], labels, centrelines=False)["av_dice"] > 0.93


@pytest.mark.parametrize(
    "part",
    [np.s_[:, :480], np.s_[130:510], np.s_[110:530, 90:610]],
    ids=["half", "band", "rectangle"],
)
def test_a_cut_field_gives_the_same_vessels(photograph, labels, part):
    scores = retina.score(retina.segment(photograph[part]), labels[part], centrelines=False)
    assert scores["vessel_dice"] > 0.88
    assert scores["av_accuracy"] > 0.88


@pytest.mark.parametrize("kind", ["grey", "green only", "inverted dicom"])
def test_a_red_free_photograph_gets_vessels_without_types(tmp_path, photograph, labels, kind):
    image = photograph * np.uint8([0, 1, 0]) if kind == "green only" else photograph[..., 1]
    if kind == "inverted dicom":
        write_dicom(image := tmp_path / "a.dcm", 255 - photograph[..., 1], "MONOCHROME1")
    found = retina.segment(image)
    assert set(np.unique(found)) == {retina.BACKGROUND, retina.UNKNOWN}
    assert retina.score(found, labels, centrelines=False)["vessel_dice"] > 0.85


@pytest.mark.parametrize(
    "name", ["astronaut", "coffee", "chelsea", "page", "moon", "brick", "colorwheel"]
)
def test_other_pictures_are_refused(name):
    with pytest.raises(retina.RetinaError, match="no fundus photograph"):
        retina.segment(getattr(skimage.data, name)())


def test_awkward_public_photographs_are_not_refused(data):
    for name in ("im0001.ppm", "issue_1.png", "macula_768.png", "sample_dark.png"):
        assert np.mean(retina.segment(data / "unlabelled" / name) > 0) > 0.005
    with pytest.raises(retina.RetinaError, match="no fundus photograph"):
        retina.segment(data / "unlabelled/sample-op.dcm")  # its pixels are a drawing


@pytest.mark.parametrize("name", [*LOSSLESS, *LOSSY])
def test_a_truncated_file_is_called_so(tmp_path, photograph, name):
    path = tmp_path / name
    (LOSSLESS | LOSSY)[name](path, photograph)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(retina.RetinaError, match=r"truncated|damaged"):
        retina.load_photograph(path)


@pytest.mark.parametrize("side", [10_001, 60_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    chunk = struct.pack(">I", 13) + header + struct.pack(">I", zlib.crc32(header))
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + chunk + b"\0\0\0\0IDAT")
    with pytest.raises(retina.RetinaError, match="more than 100 megapixels"):
        retina.load_photograph(tmp_path / "a.png")
