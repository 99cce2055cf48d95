"""Targets from a teacher model, for photographs without labels or without types."""

import cv2
import numpy as np
from scipy.special import expit, logit

from napari_retina.imaging.frame import Frame
from napari_retina.imaging.resample import resize
from napari_retina.models.model import Model
from napari_retina.models.predict import predict
from napari_retina.vessels.long_crossings import long_crossings

# Arteries make up a share of an eye's vessel area that lies between these.
LEAST_ARTERY_SHARE = 0.4
MOST_ARTERY_SHARE = 0.49

LEAST_SEEN = 0.2  # Below this vessel probability, the teacher's type means nothing.
LEAST_SURE = 0.9  # A type is only taught if its sharpened probability reaches this.
SHARPENING = 3  # The log odds are multiplied by this, so that the student learns to be sure.

RIM = 0.04  # What stays within this share of the diameter from the field's edge is no vessel.
# Where less of the frame is vessel, the teacher has missed much, or the field is a very wide one.
LEAST_VESSEL_SHARE = 0.035


def teacher_planes(
    teacher: Model, photograph: np.ndarray, frame: Frame, vessels: np.ndarray | None
) -> np.ndarray:
    """Make uint8 planes of artery, vein, vessel and "type unsure" in the frame.

    If `vessels` are known, they take the place of the teacher's, which then only gives the types.
    """
    maps = predict(photograph, teacher, check=False, flips=True).maps
    seen = resize(maps["vessel"], frame.shape)
    if vessels is None:
        vessel = _without_rim_patches(seen, frame)
    else:
        vessel = frame.coverage(vessels) / np.float32(255)

    artery_odds = _log_odds(resize(maps["artery"], frame.shape), seen)
    vein_odds = _log_odds(resize(maps["vein"], frame.shape), seen)
    artery_lead = (artery_odds - vein_odds) / 2
    bias = _artery_bias(artery_lead[seen > 0.5])
    artery = expit(SHARPENING * (artery_odds - bias))
    vein = expit(SHARPENING * (vein_odds + bias))

    # Along a whole stretch, two likely types mean doubt. The student is taught the likelier one.
    is_smear = long_crossings((np.minimum(artery, vein) > 0.5) & (seen > 0.5), frame.diameter)
    artery[is_smear] = expit(2 * SHARPENING * (artery_lead[is_smear] - bias))
    vein[is_smear] = 1 - artery[is_smear]

    is_unsure = (np.maximum(artery, vein) < LEAST_SURE) | (seen < LEAST_SEEN)
    planes = [vessel * artery, vessel * vein, vessel, is_unsure & (vessel > LEAST_SEEN)]
    return np.rint(255 * np.dstack(planes)).astype(np.uint8)


def is_worth_learning(planes: np.ndarray) -> bool:
    """Tell whether the teacher found enough. If not, the student would learn to miss vessels."""
    return bool(np.mean(planes[..., 2] > 127) >= LEAST_VESSEL_SHARE)


def _without_rim_patches(vessel: np.ndarray, frame: Frame) -> np.ndarray:
    """Clear the probabilities at the rim that are not joined to a vessel further in."""
    depth = cv2.distanceTransform(np.pad(frame.mask, 1).view(np.uint8), cv2.DIST_L2, 3)
    is_inner = depth[1:-1, 1:-1] > RIM * frame.diameter
    is_seen = vessel > LEAST_SEEN
    _, patches = cv2.connectedComponents(is_seen.view(np.uint8))
    is_joined = np.isin(patches, np.unique(patches[is_inner & is_seen]))
    # A vessel's soft edge lies just outside its patch.
    is_joined = cv2.dilate(is_joined.view(np.uint8), np.ones((5, 5), np.uint8)) > 0
    return vessel * (is_inner | is_joined)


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
