"""How well the disc and the fovea are found: python -m benchmarks.landmarks DATA [--validation]"""

import argparse
import math
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

import napari_retina as retina
from napari_retina.io.finding import find_images
from napari_retina.io.pairing import pair_folders
from napari_retina.jobs.recipe import shipped_recipe
from napari_retina.models.catalog import LANDMARK_MODEL
from napari_retina.models.survey import survey
from napari_retina.training.landmark_targets import read_centres, read_disc_mask


def disc_dice(image, mask_file, model):
    """Of the circle that the measures use, against the outline."""
    disc, mask = retina.find_landmarks(image, model=model).disc, read_disc_mask(mask_file)
    if disc is None:
        return 0
    rows, cols = np.indices(mask.shape, sparse=True)
    circle = np.hypot(rows - disc.centre[0], cols - disc.centre[1]) <= disc.radius
    return 2 * (circle & mask).sum() / (circle.sum() + mask.sum())


def centre_errors(image, centres, model):
    """Of disc and fovea, in radii of the disc that was found. IDRiD gives no radius."""
    found = retina.find_landmarks(image, model=model)
    if found.disc is None:
        return np.inf, np.inf, np.nan
    places = [found.disc.centre, found.fovea or (np.inf, np.inf)]
    return *np.hypot(*(places - centres).T) / found.disc.radius, found.disc.radius


def as_wide_field(photograph, widening=3):
    """Set a photograph in the middle of a wider field of plain retina. Also give the shift."""
    inside = retina.find_field_of_view(photograph).mask(inset=0.02)
    side = round(widening * max(inside.shape))
    top, left = (side - np.array(inside.shape)) // 2
    padding = ((top, side - top - inside.shape[0]), (left, side - left - inside.shape[1]))
    colour = photograph[inside].mean(axis=0)
    depth = cv2.distanceTransform(np.pad(inside, padding).view(np.uint8), cv2.DIST_L2, 3)
    weight = (depth / (0.04 * len(inside))).clip(0, 1)[..., None]
    wide = weight * np.pad(photograph, (*padding, (0, 0))) + (1 - weight) * colour
    rows, cols = np.indices((side, side), sparse=True)
    is_lit = np.hypot(rows - side / 2, cols - side / 2) < 0.49 * side
    return (wide * is_lit[..., None]).astype(np.uint8), (top, left)


def crop_around(photograph, disc, reach=2.4):
    """Cut a square that reaches so many radii from the disc's centre. Also give the shift."""
    top, left = np.maximum(0, np.subtract(disc.centre, reach * disc.radius)).astype(int)
    bottom, right = np.add(disc.centre, reach * disc.radius).astype(int)
    return photograph[top:bottom, left:right], (-top, -left)


def radii_when_reframed(image, mask_file, model):
    """The radius in a made wide field and in a crop, as shares of the outline's. 0 is not found."""
    photograph = retina.load_photograph(image)
    mask = read_disc_mask(mask_file)
    true = retina.Disc(centre=np.argwhere(mask).mean(axis=0), radius=np.sqrt(mask.sum() / np.pi))
    shares = []
    for picture, shift in (as_wide_field(photograph), crop_around(photograph, true)):
        disc = retina.find_landmarks(picture, model=model).disc
        is_there = disc and math.dist(disc.centre, np.add(true.centre, shift)) < true.radius / 2
        shares.append(disc.radius / true.radius if is_there else 0)
    return shares


def movements(image, model):
    """How far radius and centre move when mirrored, and then when turned by 5 degrees, in radii."""
    photograph = retina.load_photograph(image)
    rows, cols = photograph.shape[:2]
    disc = retina.find_landmarks(photograph, model=model).disc
    mirroring = np.array([[-1.0, 0, cols - 1], [0, 1, 0]])
    turning = cv2.getRotationMatrix2D((cols / 2, rows / 2), 5, 1)
    changes = []
    for matrix in (mirroring, turning):
        moved = retina.find_landmarks(cv2.warpAffine(photograph, matrix, (cols, rows)), model=model)
        if disc is None or moved.disc is None:
            changes += [1, 1]
            continue
        col, row = matrix @ (disc.centre[1], disc.centre[0], 1)
        changes.append(abs(moved.disc.radius - disc.radius) / disc.radius)
        changes.append(math.dist(moved.disc.centre, (row, col)) / disc.radius)
    return changes


def chosen(name, items, part):
    """All the test images, or those of the training folder that training skips."""
    held_out = {data.name: data.validation for data in shipped_recipe("landmarks").data}
    return items if part == "test" else items[-held_out[name] :]


def outlined_pairs(data, name, part):
    folder = data / name / part
    return chosen(name, pair_folders(folder / "images", folder / "disc").pairs, part)


def report_outlines(data, part, model):
    for name in ("DRIVE", "DRIONS-DB", "Drishti-GS"):
        dice = [disc_dice(*pair, model) for pair in outlined_pairs(data, name, part)]
        print(f"{name}: disc Dice {np.mean(dice):.3f}, least {min(dice):.3f}, {len(dice)} images")


def report_centres(data, part, model):
    folder = data / "IDRiD" / part
    rows = chosen("IDRiD", sorted(read_centres(folder / "landmarks.csv").items()), part)
    disc, fovea, radius = np.transpose(
        [centre_errors(folder / "images" / name, row, model) for name, row in rows]
    )
    print(
        f"IDRiD, {len(rows)} images: {sum(disc <= 0.5)} discs within half a radius and "
        f"{sum(fovea <= 1)} foveas within one; median errors {np.median(disc):.2f} and "
        f"{np.median(fovea):.2f} radii; median radius {np.nanmedian(radius):.0f} px"
    )


def report_scales(data, part, model):
    pairs = outlined_pairs(data, "DRIONS-DB", part)
    errors = np.abs(np.array([radii_when_reframed(*pair, model) for pair in pairs]) - 1)
    for kind, error in zip(("wide fields", "crops"), errors.T, strict=True):
        print(
            f"DRIONS-DB as {kind}: {sum(error <= 0.2)} of {len(error)} radii within 20%, "
            f"median error {np.median(error):.1%}"
        )


def report_steadiness(data, part, model):
    images = [image for image, _ in outlined_pairs(data, "DRIVE", part)]
    if part == "test":
        images += find_images(data / "LES-AV/test/images")
    changes = np.percentile([movements(image, model) for image in images], 90, axis=0)
    print(
        f"Nine in ten of {len(images)} discs, mirrored: radius within {changes[0]:.1%}, centre "
        f"{changes[1]:.1%} of a radius; turned: {changes[2]:.1%} and {changes[3]:.1%}"
    )


def report_eyes(data, part, model):
    # The file names say which eye it is.
    for name, left_mark in (("clinic", "_OI_"), ("CHASE_DB1", "L.")):
        images = find_images(data / name / part / "images")
        surveys = {image.name: survey(image, model=model) for image in images}
        is_right = [
            found.eye == ("left" if left_mark in file else "right")
            for file, found in surveys.items()
            if found.eye
        ]
        centres = Counter(found.centred_on or "neither" for found in surveys.values())
        print(
            f"{name}: the eye is given for {len(is_right)} of {len(images)} and right in "
            f"{sum(is_right)}; centred on {dict(centres)}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default=LANDMARK_MODEL)
    parser.add_argument("--validation", action="store_true", help="the images that training skips")
    arguments = parser.parse_args()
    part = "train" if arguments.validation else "test"
    for report in (report_outlines, report_centres, report_scales, report_steadiness, report_eyes):
        report(arguments.data, part, arguments.model)


if __name__ == "__main__":
    main()
