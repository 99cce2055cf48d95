"""Everything a run needs to go on where it stopped, in one safetensors file.

A tensor's key is "network/<name>", or "<number>/<name>" for the optimiser's state of a parameter.
"""

from collections import defaultdict
from pathlib import Path

import safetensors.torch
from pydantic import BaseModel
from safetensors import safe_open
from torch import Tensor, nn
from torch.optim import Optimizer

from napari_retina.io.atomic import write_atomically

from .optimiser import Optimiser


class RunState(BaseModel):
    """How far a run has come. `loss` and `vessel_dice` are running means over its batches."""

    step: int = 0
    seconds: float = 0
    epoch: int = 0
    loss: float | None = None
    vessel_dice: float = 0
    use_costs: bool = False
    best_score: float | None = None
    epochs_since_best: int = 0
    plateau_factor: float = 1
    is_judged: bool = False  # The model for the verdict is kept, and all images are learnt from.
    scores: dict[str, float] = {}  # These are from the last validation.


def save_checkpoint(path: Path, network: nn.Module, optimiser: Optimiser, state: RunState) -> None:
    """Write the weights, the optimiser's moments and the run's state."""
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    moments = [part.state[parameter] for part in optimiser.parts for parameter in _parameters(part)]
    for number, of_parameter in enumerate(moments):
        for name, tensor in of_parameter.items():
            tensors[f"{number}/{name}"] = tensor
    tensors = {key: tensor.cpu().contiguous() for key, tensor in tensors.items()}
    write_atomically(path, safetensors.torch.save(tensors, {"state": state.model_dump_json()}))


def load_checkpoint(path: Path, network: nn.Module, optimiser: Optimiser) -> RunState:
    """Restore the network and the optimiser in place, and return the run's state."""
    groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
    with safe_open(path, "pt") as file:
        state = RunState.model_validate_json(file.metadata()["state"])
        for key in file.keys():  # noqa: SIM118 (The file is not a dict.)
            group, name = key.split("/")
            groups[group][name] = file.get_tensor(key)
    network.load_state_dict(groups["network"])

    number = 0
    for part in optimiser.parts:
        moments = {}
        for index, parameter in enumerate(_parameters(part)):
            saved = groups[str(number)]
            moments[index] = {name: _laid_out_like(parameter, saved[name]) for name in saved}
            number += 1
        part.load_state_dict(part.state_dict() | {"state": moments})
    return state


def _parameters(part: Optimizer) -> list[Tensor]:
    return part.param_groups[0]["params"]


def _laid_out_like(parameter: Tensor, saved: Tensor) -> Tensor:
    """Copy a moment into its parameter's memory layout, as the fused optimiser walks raw memory."""
    if saved.ndim == 0:
        return saved.clone()
    return parameter.detach().clone().copy_(saved)
