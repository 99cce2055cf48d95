"""The parts that serve the Measure tab."""

from napari_retina.gui.measure.export import MeasureExport
from napari_retina.gui.measure.measurer import Measurer
from napari_retina.gui.measure.mouse import MeasureMouse
from napari_retina.gui.measure.overlay import MeasureOverlay
from napari_retina.gui.measure.pixel_size import PixelSizeSetter
from napari_retina.gui.workspace.live_scene import LiveScene
from napari_retina.gui.workspace.mouse import Mouse


class Measuring:
    def __init__(self, mouse: Mouse, live: LiveScene) -> None:
        self.measurer = Measurer(live)
        self.overlay = MeasureOverlay(self.measurer)
        self.mouse = MeasureMouse(mouse, self.measurer, self.overlay)
        self.pixel_size = PixelSizeSetter(live.workspace)
        self.export = MeasureExport(live.workspace)
