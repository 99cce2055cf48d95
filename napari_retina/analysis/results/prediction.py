"""What the model in use says."""

import io
import json
from dataclasses import replace

import numpy as np

from napari_retina.analysis.inputs import Segmentation
from napari_retina.analysis.result import Codec, Result
from napari_retina.imaging.field import FieldOfView
from napari_retina.imaging.frame import Frame
from napari_retina.models.card import ModelId
from napari_retina.models.prediction import Prediction
from napari_retina.progress import Progress
from napari_retina.vessels.classes import STRUCTURES


def prediction(
    photograph: np.ndarray, field: FieldOfView, segmentation: Segmentation, progress: Progress
) -> Prediction:
    from napari_retina.models.predict import predict  # This imports torch.

    models, device, flips = segmentation.models, segmentation.device, segmentation.flips
    found = predict(photograph, models, device, progress, segmentation.checks, flips, field)
    # Probabilities are rounded as the cache rounds them, so that a fresh one is no different.
    maps = {name: _from_bytes(_to_bytes(values)) for name, values in found.maps.items()}
    return replace(found, maps=maps)


def _encode(found: Prediction) -> bytes:
    facts = {
        "field_diameter": float(found.frame.field.diameter),
        "frame_diameter": float(found.frame.diameter),
        "models": [model.model_dump() for model in found.models],
        "flips": found.flips,
    }
    buffer = io.BytesIO()
    np.savez(
        buffer,
        allow_pickle=False,
        labels=found.labels,
        outline=found.frame.field.outline,
        facts=json.dumps(facts),
        **{name: _to_bytes(values) for name, values in found.maps.items()},
    )
    return buffer.getvalue()


def _decode(content: bytes) -> Prediction:
    with np.load(io.BytesIO(content)) as arrays:
        labels, facts = arrays["labels"], json.loads(arrays["facts"].item())
        field = FieldOfView(labels.shape, arrays["outline"], facts["field_diameter"])
        maps = {name: _from_bytes(arrays[name]) for name in STRUCTURES if name in arrays}
    models = tuple(ModelId(**model) for model in facts["models"])
    return Prediction(labels, Frame(field, facts["frame_diameter"]), maps, models, facts["flips"])


def _to_bytes(probabilities: np.ndarray) -> np.ndarray:
    return np.rint(255 * probabilities).astype(np.uint8)


def _from_bytes(values: np.ndarray) -> np.ndarray:
    return values / np.float32(255)


RESULT = Result("prediction", prediction, is_large=True, own_codec=Codec(_encode, _decode))
