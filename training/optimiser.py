"""AdamW, or Muon for the inner convolutions and AdamW for the rest."""

import torch
from torch import Tensor, nn

from napari_retina.jobs.recipe import Schedule

LEAST_CHANNELS = 16  # The first and the last layer have fewer, and Muon suits them badly.


class Optimiser:
    """The one or two torch optimisers, `parts`, that share a network's parameters."""

    def __init__(self, network: nn.Module, schedule: Schedule) -> None:
        self.network = network
        self.kernels = []
        others = []
        for parameter in network.parameters():
            if schedule.muon and _is_inner_kernel(parameter):
                self.kernels.append(parameter)
            else:
                others.append(parameter)
        decay = schedule.weight_decay
        self.parts: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(others, weight_decay=decay, fused=True)
        ]
        self.matrices = [_as_matrix(kernel.detach()) for kernel in self.kernels]
        if self.matrices:
            self.parts.append(
                torch.optim.Muon(self.matrices, weight_decay=decay, adjust_lr_fn="match_rms_adamw")
            )

    def step(self, loss: Tensor, learning_rate: float) -> None:
        """Backpropagate the loss and update the weights."""
        self.network.zero_grad()
        loss.backward()
        for kernel, matrix in zip(self.kernels, self.matrices, strict=True):
            assert kernel.grad is not None
            matrix.grad = _as_matrix(kernel.grad)
        for part in self.parts:
            part.param_groups[0]["lr"] = learning_rate
            part.step()


def _is_inner_kernel(parameter: Tensor) -> bool:
    return parameter.ndim == 4 and min(parameter.shape[:2]) >= LEAST_CHANNELS


def _as_matrix(kernel: Tensor) -> Tensor:
    """View a channels-last kernel as a matrix with a row for each output, as Muon needs."""
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)
