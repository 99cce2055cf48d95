"""What a model says about a photograph."""

from dataclasses import dataclass

import numpy as np

from napari_retina.errors import RetinaError
from napari_retina.imaging.frame import Frame
from napari_retina.models.card import ModelId


@dataclass(frozen=True, eq=False)
class Prediction:
    labels: np.ndarray  # uint8 classes at the photograph's size
    frame: Frame
    maps: dict[str, np.ndarray]  # float32 in the frame: "vessel" and, if typed, "artery", "vein"
    models: tuple[ModelId, ...]

    def probability(self, structure: str = "vessel") -> np.ndarray:
        """Of "artery", "vein" or "vessel": float32 at the photograph's size."""
        if structure not in self.maps:
            raise RetinaError(f"the model gives no {structure} probability")
        return self.frame.to_native(self.maps[structure])

    def doubt(self) -> float:
        """From 0 to 1: the share of its vessel pixels that the model expects to have wrong."""
        vessel = self.maps["vessel"][::2, ::2]
        wrong = np.minimum(vessel, 1 - vessel)
        if "artery" in self.maps:
            artery, vein = self.maps["artery"][::2, ::2], self.maps["vein"][::2, ::2]
            wrong = wrong + vessel * np.minimum(artery, vein) / (artery + vein + 1e-6)
        return round(min(1.0, float(wrong[vessel > 0.05].sum() / (vessel.sum() + 1e-6))), 4)
