"""How likely it is that a vessel of zone B has the wrong type, or should not count at all.

`python -m benchmarks.measuring_review DATA --fit` writes the weights, and what it fitted them on.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from napari_retina.editing.measuring_review.type_clues import CLUES, SIGNS, model_log_odds
from napari_retina.editing.measuring_review.zone_b import Vessel
from napari_retina.measures.definitions.uncertainty import DOUBTFUL_LENGTHS
from napari_retina.measures.trunks import TrunkPath
from napari_retina.models.prediction import Prediction

WEIGHTS_FILE = Path(__file__).with_name("chances.json")

# No public labels say which trunks a grader would leave out, so these are estimates.
LEAVING_OUT = (0.005, 0.05)  # These are the chances for a clear trunk and for a doubtful one.
DOUBTFUL_ERRORS = (0.05, 0.2)  # Between these shares of its width, a trunk becomes doubtful.


def chance_of_artery(vessel: Vessel, clues: np.ndarray, prediction: Prediction | None) -> float:
    """Weigh a vessel's clues, its present label, and the model's opinion if there is one."""
    weights = _weights()
    log_odds = clues @ [weights["clues"][name] for name in CLUES]
    sign = SIGNS[vessel.vessel_type]
    if prediction is None or "artery" not in prediction.maps:
        return float(expit(log_odds + weights["label"] * sign))
    log_odds += weights["model"] * model_log_odds(prediction, vessel)
    return float(expit(log_odds + weights["label beside model"] * sign))


def chance_of_leaving_out(vessel: Vessel) -> float:
    """A trunk is doubtful if its width is unclear, or is read over only a short way."""
    trunk = vessel.trunk
    if trunk.is_placed:
        return LEAVING_OUT[0]
    length = TrunkPath(trunk.pieces).length / vessel.disc.radius
    when_short = np.interp(length, DOUBTFUL_LENGTHS, LEAVING_OUT[::-1])
    when_unclear = np.interp(trunk.error / trunk.width, DOUBTFUL_ERRORS, LEAVING_OUT)
    return float(max(when_short, when_unclear))


@cache
def _weights() -> dict[str, Any]:
    return json.loads(WEIGHTS_FILE.read_bytes())
