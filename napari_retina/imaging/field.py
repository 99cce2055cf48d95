"""Finding the field of view: the lit circle of a photograph."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from napari_retina.errors import RetinaError
from napari_retina.imaging.polygons import clipped, fill_polygon
from napari_retina.imaging.resample import resize, zoomed
from napari_retina.imaging.shaded_cuts import without_shaded_cuts

SEARCH_SIDE = 640  # the rim is looked for in a copy of this size
SMALLEST_DIAMETER = 96  # pixels

# The rim is looked for at these levels between the surround's brightness (0) and the retina's (1).
# No single level serves both the grey surround of scanned film and the dark edge of a dim retina.
RIM_LEVELS = (0.04, 0.08, 0.16, 0.3)
RIM_TOLERANCE = 1.5  # pixels of the copy
LEAST_RIM = 0.15  # with less of a circle in view, the field counts as rectangular
SECTOR_DEGREES = 3  # the share of a circle that is in view is counted in sectors this wide
CIRCLE_CORNERS = 24  # A polygon with this many corners stands in for a circle.


@dataclass(frozen=True, eq=False)
class FieldOfView:
    """The lit part of a photograph: a circle, perhaps cut by the sensor's edges."""

    shape: tuple[int, int]  # of the photograph
    outline: np.ndarray  # (n, 2) corners of a convex polygon, as (row, col)
    diameter: float  # of the uncut circle, unless `scaled_field` has made it follow the eye

    def mask(self, inset: float = 0) -> np.ndarray:
        """Return a mask that is true inside the field, at the photograph's size.

        The rim is moved in by `inset`, a share of the diameter, except along the sensor's edges.
        """
        moved = self.outline + 2 * inset * (self.outline.mean(axis=0) - self.outline)
        on_edge = (self.outline <= 0) | (self.outline >= np.subtract(self.shape, 1))
        return fill_polygon(np.where(on_edge, self.outline, moved), self.shape)

    def depth(self, point: tuple[float, float]) -> float:
        """Measure how far a (row, column) lies inside the field. Outside, this is negative."""
        return cv2.pointPolygonTest(self.outline.astype(np.float32), point, measureDist=True)

    def around(self, centre: tuple[float, float], radius: float) -> "FieldOfView":
        """Cut the field to a circle that overlaps it. The diameter stays."""
        angles = np.linspace(0, 2 * np.pi, CIRCLE_CORNERS, endpoint=False)
        circle = centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])
        # OpenCV's own intersection of polygons can fail where their corners nearly coincide.
        outline = self.outline
        for corner in circle:
            normal = (corner - centre) / radius
            outline = clipped(outline, (outline - corner) @ normal)
        return replace(self, outline=outline)


def only_the_field(picture: np.ndarray, field: FieldOfView) -> np.ndarray:
    """Blacken a (rows, cols, 3) picture outside the field, where cameras write names."""
    return picture * field.mask()[..., np.newaxis]


class _Circle(NamedTuple):
    centre: np.ndarray
    radius: float
    coverage: float  # share of its circumference that the outline follows


def find_field_of_view(photograph: np.ndarray) -> FieldOfView:
    """Find the field of view in a (rows, cols, 3) uint8 photograph."""
    shape = photograph.shape[:2]
    cropped, corner = _without_plain_border(photograph)
    small = _search_copy(cropped)
    edges = _candidate_edges(small)
    if not edges:
        raise RetinaError("the image is blank: it has no lit field of view")

    edge, radius = _best_rim(edges)

    # The hull takes in parts of the retina that are as dark as the surround.
    hull = cv2.convexHull(edge.astype(np.float32))[:, 0]
    hull = without_shaded_cuts(hull, small[..., 1], 2 * radius)
    # The hull runs through the middles of pixels, and the field reaches to their outer sides.
    outer_pixel_edges = hull + 0.5 + 0.5 * np.sign(hull - hull.mean(axis=0))
    pixel_size = np.divide(cropped.shape[:2], small.shape[:2])
    diameter = float((2 * radius + 1) * pixel_size.mean())
    if diameter < SMALLEST_DIAMETER:
        raise RetinaError(
            f"the field of view is {diameter:.0f} px wide; vessels need {SMALLEST_DIAMETER} px"
        )
    # Multiples of 1/64 add without rounding, so padding a photograph shifts its outline exactly.
    outline = np.round(64 * outer_pixel_edges * pixel_size) / 64
    return FieldOfView(shape, outline - 0.5 + corner, diameter)


def _without_plain_border(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cut off outer rows and columns of one colour. Return the rest and its top left corner.

    The search then sees the same pixels however an image is padded.
    """
    top = left = 0
    previous_size = 0
    while image.size != previous_size:
        previous_size = image.size
        image, rows_cut = _without_plain_rows(image)
        transposed, cols_cut = _without_plain_rows(image.swapaxes(0, 1))
        image = transposed.swapaxes(0, 1)
        top += rows_cut
        left += cols_cut
    return image, np.array([top, left])


def _without_plain_rows(image: np.ndarray) -> tuple[np.ndarray, int]:
    """Cut off the top and bottom rows of one colour. Also return how many were at the top."""

    def is_plain(row: np.ndarray) -> bool:
        return (row == row[0]).all()

    start, stop = 0, len(image)
    while stop - start > 1 and is_plain(image[start]):
        start += 1
    while stop - start > 1 and is_plain(image[stop - 1]):
        stop -= 1
    return image[start:stop], start


def _search_copy(image: np.ndarray) -> np.ndarray:
    """Resize an image so that its longer side is `SEARCH_SIDE`."""
    rows, cols = image.shape[:2]
    # Skipping pixels first is much quicker than averaging all of a large photograph.
    stride = max(1, min(rows, cols) // SEARCH_SIDE)
    first = stride // 2
    shape = zoomed((rows, cols), SEARCH_SIDE / max(rows, cols))
    return resize(image[first::stride, first::stride], shape)


def _best_rim(edges: list[np.ndarray]) -> tuple[np.ndarray, float]:
    """Return the edge that is most like a circle, and the radius of the field that it bounds."""
    circles = [_fit_circle(edge) for edge in edges]
    best = int(np.argmax([circle.coverage for circle in circles]))
    edge, circle = edges[best], circles[best]
    if circle.coverage < LEAST_RIM:
        widest_edge = edges[0]
        _, radius = cv2.minEnclosingCircle(widest_edge)
        return widest_edge, radius

    # Pulling the edge onto the circle cuts off the notch that marks the top.
    spokes = edge - circle.centre
    lengths = np.linalg.norm(spokes, axis=1, keepdims=True)
    shrinkage = np.minimum(1, circle.radius / np.maximum(lengths, 1))
    return circle.centre + spokes * shrinkage, circle.radius


def _candidate_edges(small: np.ndarray) -> list[np.ndarray]:
    """Return the (row, column) pixels around the largest lit region, for each of the rim levels."""
    small = cv2.medianBlur(small, 5)
    corners = ([0, 0, -1, -1], [0, -1, 0, -1])  # their rows and their columns
    if np.median(small[corners]) > 245:
        # The photograph is pasted on white, as in a figure, so white is turned into black.
        is_not_white = small.min(axis=2, keepdims=True) < 235
        small = small * is_not_white
    brightest_channel = np.argmax(cv2.mean(small)[:3])
    brightness = small[..., brightest_channel]
    if np.ptp(brightness) < 4:
        return []
    retina = np.percentile(brightness[::4, ::4], 95)
    surround = np.median(brightness[corners])
    if surround > 0.4 * retina:
        # Corners this bright show the retina itself, which fills the frame.
        surround = 0

    edges = []
    for level in RIM_LEVELS:
        lit = brightness > surround + max(2, level * (retina - surround))
        # The opening detaches burnt-in text.
        lit = cv2.morphologyEx(lit.view(np.uint8), cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
        contours, _ = cv2.findContours(lit, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        if contours:
            largest_xy = max(contours, key=cv2.contourArea)[:, 0]
            edges.append(largest_xy[:, ::-1].astype(np.float32))
    return edges


def _fit_circle(edge: np.ndarray) -> _Circle:
    """Find the circle that most of an edge follows and little of it leaves, by RANSAC."""
    stride = len(edge) // 400 + 1
    points = edge[::stride].astype(float)
    triples = points[np.random.default_rng(0).integers(len(points), size=(300, 3))]
    centres, radii = circles_through(triples)
    offsets = points - centres[:, None]  # (circles, points, 2)
    beyond_rim = np.hypot(offsets[..., 0], offsets[..., 1]) - radii[:, None]
    is_on_rim = np.abs(beyond_rim) < RIM_TOLERANCE

    # A straight cut is followed by a huge circle, and a dark sector's border by a small one.
    _, enclosing_radius = cv2.minEnclosingCircle(edge)
    share_outside = (beyond_rim > RIM_TOLERANCE).mean(axis=1)
    is_plausible = (radii < 1.3 * enclosing_radius) & (share_outside < 0.15)
    votes = np.where(is_plausible, is_on_rim.sum(axis=1), 0)
    rim = points[is_on_rim[votes.argmax()]]
    if not is_plausible.any() or len(rim) < 3:
        return _Circle(points[0], radius=0, coverage=0)

    (centre,), (radius,) = circles_through(rim[None])
    down, right = (rim - centre).T
    sectors = np.degrees(np.arctan2(down, right)) // SECTOR_DEGREES
    return _Circle(centre, radius, coverage=len(np.unique(sectors)) / (360 // SECTOR_DEGREES))


def circles_through(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fit a circle to each set of (sets, n, 2) points. Return the centres and the radii."""
    # |p - c|² = r² is linear in c and in r² - |c|², so least squares solves it directly.
    design = np.concatenate([2 * points, np.ones_like(points[..., :1])], axis=2)
    squared_norms = (points**2).sum(axis=2, keepdims=True)
    solution = (np.linalg.pinv(design) @ squared_norms)[..., 0]
    centres = solution[:, :2]
    squared_radii = solution[:, 2] + (centres**2).sum(axis=1)
    return centres, np.sqrt(np.abs(squared_radii))
