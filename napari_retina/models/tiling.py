"""Running a function of windows over a whole image."""

import math
from collections.abc import Callable
from itertools import product

import torch
from torch import Tensor
from torch.nn import functional as F

PIXELS_IN_A_BATCH = 2**17


def slide(
    function: Callable[[Tensor], Tensor],
    image: Tensor,
    window: tuple[int, int],
    stride: tuple[int, int],
    progress: Callable[[float], None],
) -> Tensor:
    """Blend `function`, which maps (n, inputs, *window) to (n, outputs, *window), over an image.

    `image` is (inputs, rows, cols). Each window counts less towards its edges, so there are no
    seams. An image smaller than the window is filled with zeros.
    """
    _, rows, cols = image.shape
    image = F.pad(image, (0, max(0, window[1] - cols), 0, max(0, window[0] - rows)))
    boxes = list(product(*map(_spans, image.shape[1:], window, stride)))
    taper = torch.outer(_taper(window[0]), _taper(window[1])).to(image.device)
    batch_size = max(1, PIXELS_IN_A_BATCH // taper.numel())

    total = None
    weight = torch.zeros_like(image[0])
    for start in range(0, len(boxes), batch_size):
        progress(start / len(boxes))
        batch = boxes[start : start + batch_size]
        results = function(torch.stack([image[:, down, across] for down, across in batch])) * taper
        if total is None:
            total = results.new_zeros(results.shape[1], *weight.shape)
        for (down, across), result in zip(batch, results, strict=True):
            total[:, down, across] += result
            weight[down, across] += taper
    assert total is not None
    return (total / weight)[:, :rows, :cols]


def _spans(length: int, window: int, stride: int) -> list[slice]:
    """Evenly spaced windows from end to end, at most `stride` apart."""
    gaps = math.ceil((length - window) / stride)
    starts = [round(index * (length - window) / max(gaps, 1)) for index in range(gaps + 1)]
    return [slice(start, start + window) for start in starts]


def _taper(length: int) -> Tensor:
    return torch.sin(math.pi * (torch.arange(length) + 0.5) / length) ** 2 + 1e-4
