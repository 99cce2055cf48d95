"""The share of its vessel pixels that the model expects to have wrong."""

from napari_retina.analysis.result import Result
from napari_retina.models.prediction import Prediction


def doubt(prediction: Prediction) -> float:
    return prediction.doubt()


RESULT = Result("doubt", doubt)
