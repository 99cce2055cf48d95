"""Foretelling whether a fix helps, and by how much, with a logistic fit for each group of doubts.

`python -m benchmarks.fit_review` makes the fits, and writes into their file what it fitted them on.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

from scipy.special import expit

RANKING_FILE = Path(__file__).with_name("ranking.json")


def forecast(group: str, features: dict[str, float]) -> tuple[float, float]:
    """Return the probability that a fix helps, and the error it removes for each pixel changed."""
    fit = _fits()[group]
    log_odds = fit["bias"] + sum(weight * features[name] for name, weight in fit["weights"].items())
    probability = float(expit(log_odds))
    gain = probability * fit["gain if it helps"] + (1 - probability) * fit["gain otherwise"]
    return probability, gain


@cache
def _fits() -> dict[str, dict[str, Any]]:
    return json.loads(RANKING_FILE.read_bytes())["fits"]
