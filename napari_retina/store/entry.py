"""The files that hold the work on one photograph."""

import io
import zipfile
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import numpy as np

from napari_retina.errors import RetinaError, naming
from napari_retina.imaging.field import FieldOfView
from napari_retina.imaging.frame import Frame
from napari_retina.io.atomic import write_atomically
from napari_retina.io.labels import read_labels, write_labels
from napari_retina.models.prediction import Prediction
from napari_retina.store.record import ImageRecord, read_versioned
from napari_retina.vessels.classes import STRUCTURES


@dataclass(frozen=True, eq=False)
class Work:
    """A snapshot. Its arrays are never written to, so any thread may read them."""

    record: ImageRecord = field(default_factory=ImageRecord)
    prediction: Prediction | None = None
    corrections: np.ndarray | None = None  # the whole label array, if it is not the prediction's

    @property
    def labels(self) -> np.ndarray | None:
        if self.corrections is None and self.prediction is not None:
            return self.prediction.labels
        return self.corrections


@dataclass(frozen=True)
class Entry:
    folder: Path
    key: str

    def file(self, kind: str, suffix: str) -> Path:
        return self.folder / kind / (self.key + suffix)

    def read(self) -> Work:
        record = self.read_record()
        corrections = _read_index(self.file("corrections", ".png"))
        return Work(record, self._read_prediction(record), corrections)

    def read_record(self) -> ImageRecord:
        path = self.file("records", ".json")
        return read_versioned(ImageRecord, path) if path.exists() else ImageRecord()

    def write(self, work: Work, stored: Work) -> None:
        """Write what differs from `stored`, in an order that a crash at any point can bear."""
        if work.record != stored.record:
            write_atomically(self.file("records", ".json"), work.record.model_dump_json().encode())
        corrections = self.file("corrections", ".png")
        if work.corrections is not None and work.corrections is not stored.corrections:
            write_labels(corrections, work.corrections, "index")
        if work.prediction is not None and work.prediction is not stored.prediction:
            self._write_prediction(work.prediction)
        if work.corrections is None and corrections.exists():
            kept = self.file("replaced", f".{datetime.now():%Y%m%d-%H%M%S-%f}.png")
            kept.parent.mkdir(parents=True, exist_ok=True)
            corrections.replace(kept)

    def _write_prediction(self, prediction: Prediction) -> None:
        frame, buffer = prediction.frame, io.BytesIO()
        arrays = {
            "outline": frame.field.outline,
            "diameters": [frame.field.diameter, frame.diameter],
            **{name: np.rint(255 * p).astype(np.uint8) for name, p in prediction.maps.items()},
        }
        np.savez_compressed(buffer, allow_pickle=False, **arrays)
        write_atomically(self.file("predictions", ".npz"), buffer.getvalue())
        write_labels(self.file("predictions", ".png"), prediction.labels, "index")

    def _read_prediction(self, record: ImageRecord) -> Prediction | None:
        labels = _read_index(self.file("predictions", ".png"))
        if labels is None:
            return None
        path = self.file("predictions", ".npz")
        try:
            with np.load(path) as arrays:
                native, working = arrays["diameters"]
                frame = Frame(FieldOfView(labels.shape, arrays["outline"], native), working)
                maps = {n: arrays[n] / np.float32(255) for n in STRUCTURES if n in arrays}
                return Prediction(labels, frame, maps, record.models)
        except (OSError, KeyError, ValueError, EOFError, zipfile.BadZipFile) as error:
            raise RetinaError(f"{path} is missing or damaged ({error})") from error


def _read_index(path: Path) -> np.ndarray | None:
    with naming(path):
        return read_labels(path, "index") if path.exists() else None
