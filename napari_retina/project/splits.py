"""Which photographs are set aside for validation."""

from collections.abc import Collection, Mapping
from pathlib import Path

from napari_retina.errors import naming
from napari_retina.project.versions import Versioned, read_settings, write_versioned

ONE_IN = 5  # One photograph in so many is set aside.
MOST_SET_ASIDE = 10


class Split(Versioned):
    """A photograph keeps its side for good, so the verdicts of two jobs can be compared."""

    by_pixels: Mapping[str, bool] = {}
    is_validation: Mapping[str, bool] = {}  # Formats 1 and 2 went by the photograph's name.


def set_aside_for_validation(
    split_file: Path, pixel_ids: Mapping[str, str], learnt: Collection[str] = ()
) -> tuple[str, ...]:
    """Give each new photograph a side, and return the names of those that validate.

    Those that one of the job's models has `learnt` from cannot, so new ones take their place.
    """
    split = read_settings(Split, split_file)
    sides, by_name = dict(split.by_pixels), dict(split.is_validation)
    for name, pixels in pixel_ids.items():
        if name in by_name:
            sides.setdefault(pixels, by_name.pop(name))

    def validates(pixels: str) -> bool:
        return sides[pixels] and pixels not in learnt

    for pixels in pixel_ids.values():
        if pixels in learnt:
            sides.setdefault(pixels, False)
    known = [validates(pixels) for pixels in pixel_ids.values() if pixels in sides]
    for pixels in pixel_ids.values():
        if pixels not in sides:
            sides[pixels] = sum(known) < min((len(known) + 1) // ONE_IN, MOST_SET_ASIDE)
            known.append(sides[pixels])
    with naming(split_file):
        write_versioned(split_file, Split(by_pixels=sides, is_validation=by_name))
    return tuple(name for name, pixels in pixel_ids.items() if validates(pixels))
