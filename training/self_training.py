"""Targets from a teacher model, for photographs without labels or without types."""

import numpy as np
from scipy.special import expit, logit

from napari_retina.imaging.frame import Frame
from napari_retina.imaging.resample import resize
from napari_retina.models.model import Model
from napari_retina.models.predict import predict

# Arteries make up a share of an eye's vessel area that lies between these.
LEAST_ARTERY_SHARE = 0.4
MOST_ARTERY_SHARE = 0.49

LEAST_SEEN = 0.2  # Below this vessel probability, the teacher's type means nothing.
LEAST_SURE = 0.9  # A type is only taught if its sharpened probability reaches this.
SHARPENING = 3  # The log odds are multiplied by this, so that the student learns to be sure.


def teacher_planes(
    teacher: Model, photograph: np.ndarray, frame: Frame, vessels: np.ndarray | None
) -> np.ndarray:
    """Make uint8 planes of artery, vein, vessel and "type unsure" in the frame.

    If `vessels` are known, they take the place of the teacher's, which then only gives the types.
    """
    maps = predict(photograph, teacher, check=False, flips=True).maps
    seen = resize(maps["vessel"], frame.shape)
    vessel = seen if vessels is None else frame.coverage(vessels) / np.float32(255)

    artery_odds = _log_odds(resize(maps["artery"], frame.shape), seen)
    vein_odds = _log_odds(resize(maps["vein"], frame.shape), seen)
    artery_lead = (artery_odds - vein_odds) / 2
    bias = _artery_bias(artery_lead[seen > 0.5])
    artery = expit(SHARPENING * (artery_odds - bias))
    vein = expit(SHARPENING * (vein_odds + bias))

    is_unsure = (np.maximum(artery, vein) < LEAST_SURE) | (seen < LEAST_SEEN)
    planes = [vessel * artery, vessel * vein, vessel, is_unsure & (vessel > LEAST_SEEN)]
    return np.rint(255 * np.dstack(planes)).astype(np.uint8)


def _log_odds(of_type: np.ndarray, of_vessel: np.ndarray) -> np.ndarray:
    """Compute the log odds of a type, given that the pixel is a vessel."""
    return logit(np.clip(of_type / (of_vessel + 1e-3), 1e-3, 1 - 1e-3))


def _artery_bias(artery_leads: np.ndarray) -> float:
    """Find the smallest shift of the log odds that gives the arteries a plausible share.

    The teacher takes hazy veins for arteries, but every eye has about as much of each.
    """
    if len(artery_leads) == 0:
        return 0
    lowest, highest = np.quantile(artery_leads, [1 - MOST_ARTERY_SHARE, 1 - LEAST_ARTERY_SHARE])
    return np.clip(0, lowest, highest)
