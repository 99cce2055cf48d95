"""The colours of the classes on screen. Files have their own, in io/labels.py."""

from napari.utils.colormaps import Colormap, DirectLabelColormap

from napari_retina.inspection.mistakes import FALSE, MISSED, WRONG_TYPE
from napari_retina.vessels.classes import ARTERY, BACKGROUND, CROSSING, UNKNOWN, VEIN

Palette = dict[int, str]

# Pure red would vanish on a red retina.
STANDARD: Palette = {ARTERY: "#ff0080", VEIN: "#0050ff", CROSSING: "#00ff00", UNKNOWN: "#ffffff"}
# Yellow against blue survives red-green colour blindness, and shows on an orange retina.
COLOUR_BLIND: Palette = {
    ARTERY: "#f0e442",
    VEIN: "#0072b2",
    CROSSING: "#000000",
    UNKNOWN: "#ffffff",
}
MISTAKES: Palette = {MISSED: "#00ffff", FALSE: "#000000", WRONG_TYPE: "#ffff00"}
# Probabilities and skeletons are seen with the labels, so their colours differ.
STRUCTURE_COLOURS = {"vessel": "#ffffff", "vein": "#00e0ff", "artery": "#ffe000"}


def label_colormap(palette: Palette) -> DirectLabelColormap:
    colours: dict[int | None, str] = {None: "grey", BACKGROUND: "transparent"}
    return DirectLabelColormap(color_dict=colours | palette)


def fading_colormap(colour: str) -> Colormap:
    """Make a colormap that runs from transparent to the colour."""
    return Colormap([f"{colour}00", colour], name=f"clear to {colour}")
