"""A network with its card, and the one file that holds both."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from napari_retina.errors import RetinaError
from napari_retina.io.atomic import write_atomically
from napari_retina.io.images import PathLike
from napari_retina.models import networks
from napari_retina.models.card import (
    METADATA_KEY,
    Design,
    ModelCard,
    ModelId,
    read_verified_card,
    weights_sha256,
)
from napari_retina.models.catalog import DEFAULT_MODEL, model_path
from napari_retina.models.devices import choose_device, mixed_precision, one_at_a_time
from napari_retina.models.tiling import slide, tilings
from napari_retina.progress import Progress

# These are the axes to flip for each of the four mirror images.
MIRRORINGS = [(), (-1,), (-2,), (-1, -2)]


@dataclass
class Model:
    """A network, its card, and the SHA-256 of the file that they came from."""

    card: ModelCard
    network: nn.Module
    sha256: str = ""

    @property
    def id(self) -> ModelId:
        return ModelId(name=self.card.name, sha256=self.sha256)

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    def logits(self, batch: Tensor) -> Tensor:
        """Map (batch, channels, rows, cols) to float32 logits, with a channel for each class."""
        with mixed_precision(self.device):
            return self.network(batch.contiguous(memory_format=torch.channels_last)).float()

    @torch.inference_mode()
    def probabilities(
        self, inputs: np.ndarray, progress: Progress = lambda share: None, flips: bool = False
    ) -> np.ndarray:
        """Map preprocessed (rows, cols, channels) to (rows, cols, classes).

        If memory runs out, this tries again with smaller batches and then with smaller windows.
        """

        def predict_windows(batch: Tensor) -> Tensor:
            if not flips:
                return self.logits(batch).sigmoid_()
            votes = [self.logits(batch.flip(axes)).sigmoid_().flip(axes) for axes in MIRRORINGS]
            return torch.stack(votes).mean(0)

        with one_at_a_time(self.device):
            image = torch.from_numpy(inputs).to(self.device).permute(2, 0, 1)
            for tiling in tilings(self.card.design, inputs.shape[:2], self.device):
                try:
                    result = slide(predict_windows, image, tiling, progress)
                    return result.permute(1, 2, 0).contiguous().cpu().numpy()
                except RuntimeError as error:
                    # MPS has no error class for a lack of memory, so only the message tells.
                    if "out of memory" not in str(error):
                        raise
        raise RetinaError("the GPU has too little free memory; choose the device cpu")


ModelChoice = Model | PathLike | Sequence[Model | PathLike]


def build_network(design: Design, device: torch.device) -> nn.Module:
    """Build a design's network on a device, with fresh weights."""
    network = networks.build(design.architecture, len(design.classes), design.options)
    return network.to(device=device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def load_model(name_or_file: PathLike = DEFAULT_MODEL, device: str = "auto") -> Model:
    """Load a shipped model by its name, or a model from its file.

    Parameters
    ----------
    name_or_file : str or path
        "compact", "avtoponet", "rfarn", or a model file such as training writes.
    device : str
        "auto", "cpu", "mps", "cuda", or one GPU such as "cuda:1".

    Returns
    -------
    Model
        The network, ready for `segment` or `predict`, with the card that describes it.

    Raises
    ------
    RetinaError
        If there is no such model or device, the file is damaged, or it needs a later release.

    Examples
    --------
    >>> import napari_retina as retina
    >>> from napari_retina.sample_data import PHOTOGRAPH
    >>> model = retina.load_model("compact", device="cpu")
    >>> model.card.task, model.card.design.classes
    ('vessels', ('artery', 'vein', 'vessel'))
    >>> retina.segment(PHOTOGRAPH, model).shape
    (1411, 1411)
    """
    path = model_path(name_or_file)
    card = read_verified_card(path)
    content = path.read_bytes()
    try:
        chosen = choose_device(device)
        with one_at_a_time(chosen):
            network = build_network(card.design, chosen)
            network.load_state_dict(safetensors.torch.load(content))
    except (RuntimeError, TypeError) as error:
        raise RetinaError(
            f"{path} does not hold the weights of a {card.design.architecture} network"
        ) from error
    return Model(card, network.eval(), hashlib.sha256(content).hexdigest())


def save_model(model: Model, path: Path) -> None:
    """Write a model's weights, in half precision, and its card to one safetensors file."""
    # Vectors keep their precision: they are few, and a batch norm's variance can overflow in fp16.
    weights = {
        name: (tensor.half() if tensor.ndim > 1 else tensor).cpu().contiguous()
        for name, tensor in model.network.state_dict().items()
    }
    checksum = weights_sha256({name: tensor.numpy() for name, tensor in weights.items()})
    card = model.card.model_copy(update={"weights_sha256": checksum})
    metadata = {METADATA_KEY: card.model_dump_json()}
    write_atomically(path, safetensors.torch.save(weights, metadata))


def resolve_models(choice: ModelChoice, device: str = "auto") -> list[Model]:
    """Load the chosen models. Recently used files stay loaded until they change."""
    members = [choice] if isinstance(choice, str) or not isinstance(choice, Sequence) else choice
    if not members:
        raise RetinaError("the list of models is empty")
    models = []
    for member in members:
        if not isinstance(member, Model):
            path = model_path(member).resolve()
            member = _load_cached(path, path.stat().st_mtime_ns, device)
        models.append(member)
    return models


@lru_cache(maxsize=8)
def _load_cached(path: Path, modified: int, device: str) -> Model:
    """Load a model file. `modified` is only part of the cache's key."""
    return load_model(path, device)
