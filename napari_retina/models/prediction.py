"""What a model says about a photograph."""

from dataclasses import dataclass

import numpy as np

from napari_retina.errors import RetinaError
from napari_retina.imaging.frame import Frame
from napari_retina.models.card import ModelId

LEAST_DOUBTFUL = 0.05  # Below this vessel probability, a pixel is plain background.


@dataclass(frozen=True, eq=False)
class Prediction:
    """The labels and the probabilities that `predict` gives for one photograph.

    Attributes
    ----------
    labels : ndarray of uint8, shape (rows, cols)
        0 is background, 1 artery, 2 vein, 3 crossing and 4 a vessel of unknown type.
    frame : Frame
        The working frame: the field of view, resampled to the size at which the model ran.
    maps : dict of str to ndarray of float32, shape ``frame.shape``
        The probability of "vessel" and, if the vessels are typed, of "artery" and "vein".
    models : tuple of ModelId
        The name and the SHA-256 of each model that was averaged.
    flips : bool
        Whether four mirror images were averaged.

    Examples
    --------
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> prediction = retina.predict(PHOTOGRAPH)
    >>> prediction.probability("vein").shape
    (1411, 1411)
    >>> 0 < prediction.doubt() < 1
    True
    """

    labels: np.ndarray
    frame: Frame
    maps: dict[str, np.ndarray]
    models: tuple[ModelId, ...]
    flips: bool = False

    def probability(self, structure: str = "vessel") -> np.ndarray:
        """Resample one probability map to the photograph's size.

        Parameters
        ----------
        structure : {"vessel", "artery", "vein"}
            The map to resample.

        Returns
        -------
        ndarray of float32, shape (rows, cols)
            Probabilities from 0 to 1.

        Raises
        ------
        RetinaError
            If the prediction has no such map, as when its vessels are untyped.
        """
        if structure not in self.maps:
            raise RetinaError(f"the model gives no {structure} probability")
        return self.frame.to_native(self.maps[structure])

    def doubt(self) -> float:
        """Estimate the share of its vessel pixels that the model has wrong.

        Returns
        -------
        float
            From 0 to 1. It counts both doubtful vessels and doubtful types.
        """
        # Every second row and column is enough for a mean, and is four times as fast.
        sampled = {structure: values[::2, ::2] for structure, values in self.maps.items()}
        vessel = sampled["vessel"]
        error_probability = np.minimum(vessel, 1 - vessel)
        if "artery" in sampled:
            artery = sampled["artery"]
            vein = sampled["vein"]
            wrong_type = vessel * np.minimum(artery, vein) / (artery + vein + 1e-6)
            error_probability = error_probability + wrong_type
        expected_errors = error_probability[vessel > LEAST_DOUBTFUL].sum()
        share = float(expected_errors / (vessel.sum() + 1e-6))
        return round(min(1.0, share), 4)
