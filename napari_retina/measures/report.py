"""A one-page report of a photograph, as a single HTML file."""

import base64
from collections.abc import Mapping
from datetime import date
from importlib.metadata import version
from pathlib import Path

import imagecodecs
import jinja2
import numpy as np

from napari_retina.imaging.field import find_field_of_view, only_the_field
from napari_retina.imaging.resample import resize, zoomed
from napari_retina.io.atomic import write_atomically
from napari_retina.io.dicom import has_burnt_in_text
from napari_retina.io.images import PathLike, load_photograph
from napari_retina.io.labels import overlay
from napari_retina.measures import display
from napari_retina.measures.measurement import Measurement

PICTURE_SIDE = 1400
BURNT_IN = "its DICOM file says that identifying text is burnt into it"
TEMPLATE = Path(__file__).with_suffix(".html")


def write_report(
    path: PathLike,
    photograph: np.ndarray | PathLike,
    labels: np.ndarray,
    result: Measurement,
    name: str = "Retinal vessel measures",
    facts: Mapping[str, object] | None = None,
) -> None:
    """Write a one-page report of a photograph's measures, as a single HTML file.

    The page shows the labelled photograph with the disc, the zones and the cross-sections that
    were measured, and lists the figures below it. Nothing outside the field of view is shown.

    Parameters
    ----------
    path : path
        The file to write. One that exists is replaced.
    photograph : ndarray of shape (rows, cols, 3) or (rows, cols), or path
        The photograph that was measured, or its file.
    labels : ndarray of uint8, shape (rows, cols)
        The labels that were measured.
    result : Measurement
        What `measure` gave for them.
    name : str
        The page's title.
    facts : mapping, optional
        Further facts to list at the end, such as ``{"Grader": "AB"}``. Empty ones are left out.

    Raises
    ------
    RetinaError
        If the photograph cannot be read.
    OSError
        If the report cannot be written.

    Examples
    --------
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> labels = retina.segment(PHOTOGRAPH)
    >>> result = retina.measure(PHOTOGRAPH, labels)
    >>> retina.write_report("eye.html", PHOTOGRAPH, labels, result, name="Left eye")
    >>> from pathlib import Path
    >>> "<h1>Left eye</h1>" in Path("eye.html").read_text(encoding="utf-8")
    True
    """
    rows, cols = labels.shape
    pixels = load_photograph(photograph)
    is_withheld = not isinstance(photograph, np.ndarray) and has_burnt_in_text(Path(photograph))
    lines = display.landmark_lines(result.landmarks, result.diameter)
    lines |= display.section_lines(result)
    pixel_size = f"{result.pixel_size_um:g} µm" if result.pixel_size_um else "unknown"
    template = jinja2.Template(TEMPLATE.read_text(encoding="utf-8"), autoescape=True)
    page = template.render(
        name=name,
        width=cols,
        height=rows,
        picture=_picture_in_base64(pixels, labels, is_withheld),
        withheld=BURNT_IN if is_withheld else "",
        paths=[(display.COLOURS[kind], _svg_path(ends)) for kind, ends in lines.items()],
        stroke=result.diameter / 600,
        headline=display.headline(result),
        trunk_rows=display.trunk_rows(result),
        date=date.today().isoformat(),
        zones=list(display.ZONE_TITLES.values()),
        zone_table=_zone_table(result),
        photograph_rows=display.photograph_rows(result),
        reasons=list(dict.fromkeys(result.reasons.values())),
        facts={"Pixel size": pixel_size, **(facts or {})},
        version=version("napari-retina"),
    )
    write_atomically(Path(path), page.encode(errors="replace"))


def _picture_in_base64(photograph: np.ndarray, labels: np.ndarray, is_withheld: bool) -> str:
    """Encode the labelled photograph as a JPEG that is small enough to embed."""
    zoom = min(1, PICTURE_SIDE / max(labels.shape))
    ground = np.zeros_like(photograph) if is_withheld else photograph
    shown = only_the_field(overlay(ground, labels), find_field_of_view(photograph))
    picture = resize(shown, zoomed(labels.shape, zoom))
    return base64.b64encode(imagecodecs.jpeg8_encode(picture, level=88)).decode()


def _zone_table(result: Measurement) -> list[tuple[str, list[str]]]:
    """List each zone measure's title with its figures, for both types in one zone after another."""
    by_zone = [display.zone_rows(result, zone) for zone in display.ZONE_TITLES]
    table = []
    for rows in zip(*by_zone, strict=True):
        title, _, _ = rows[0]
        table.append((title, [figure for _, figures, _ in rows for figure in figures]))
    return table


def _svg_path(lines: np.ndarray) -> str:
    """Write (n, 2, 2) lines as an SVG path, whose points are (x, y)."""
    return "".join(f"M{x0:.1f} {y0:.1f}L{x1:.1f} {y1:.1f}" for (y0, x0), (y1, x1) in lines.tolist())
