"""The rows of the table of segments."""

from typing import Any

from napari_retina.analysis.result import Result
from napari_retina.measures.measurement import Measurement


def segments(measurement: Measurement) -> list[dict[str, Any]]:
    return measurement.segments


RESULT = Result("segments", segments)
