"""The differentiable skeleton of clDice (Shit et al. 2021)."""

import torch
from torch import Tensor
from torch.nn import functional as F


def soft_skeleton(probability: Tensor, iterations: int = 5) -> Tensor:
    """Thin (..., rows, cols) values in 0..1, for vessels up to 2 × `iterations` + 2 px wide."""
    skeleton = torch.zeros_like(probability)
    for _ in range(iterations + 1):
        eroded = _erode(probability)
        ridge = F.relu(probability - _dilate(eroded))
        skeleton = skeleton + ridge * (1 - skeleton)
        probability = eroded
    return skeleton


def _erode(image: Tensor) -> Tensor:
    """Take the minimum of each pixel and its four neighbours."""
    # Shifted copies are several times faster on a CPU than max_pool2d with stride 1.
    padded = F.pad(image, (1, 1, 1, 1), value=1)
    vertical = torch.minimum(padded[..., :-2, 1:-1], padded[..., 2:, 1:-1])
    horizontal = torch.minimum(padded[..., 1:-1, :-2], padded[..., 1:-1, 2:])
    return torch.minimum(image, torch.minimum(vertical, horizontal))


def _dilate(image: Tensor) -> Tensor:
    """Take the maximum of each pixel and its eight neighbours."""
    padded = F.pad(image, (1, 1, 1, 1))
    rows = padded[..., :-2, :].maximum(padded[..., 1:-1, :]).maximum(padded[..., 2:, :])
    return rows[..., :-2].maximum(rows[..., 1:-1]).maximum(rows[..., 2:])
