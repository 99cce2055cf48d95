"""Running a network over a whole image, one window at a time."""

import math
from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from napari_retina.models.card import Design
from napari_retina.progress import Progress

PIXELS_IN_A_BATCH = {"cpu": 2**17, "mps": 2**19, "cuda": 2**21}
SMALLEST_TILE = 256  # When memory is short, windows shrink no further than this side.


class Tiling(NamedTuple):
    """The size of the windows, their spacing, and how many are run at once."""

    window: tuple[int, int]
    stride: tuple[int, int]
    batch: int


def tilings(design: Design, shape: tuple[int, ...], device: torch.device) -> Iterator[Tiling]:
    """Yield the model's own tiling, and then tilings that need less and less memory."""
    multiple = design.size_multiple
    rows = design.window or math.ceil(shape[0] / multiple) * multiple
    cols = design.window or math.ceil(shape[1] / multiple) * multiple
    stride = (design.stride or rows, design.stride or cols)

    # Smaller batches come first, because they do not change the result.
    batch = max(1, PIXELS_IN_A_BATCH[device.type] // (rows * cols))
    while batch > 0:
        yield Tiling((rows, cols), stride, batch)
        batch = batch // 4 if batch >= 4 else batch // 2

    side = _smaller_side(max(rows, cols), multiple)
    while side >= SMALLEST_TILE:
        yield Tiling((side, side), (side // 2, side // 2), 1)
        side = _smaller_side(side, multiple)


def _smaller_side(side: int, multiple: int) -> int:
    """Take two thirds of a side, rounded down to a multiple."""
    two_thirds = side * 2 // 3
    return two_thirds - two_thirds % multiple


def slide(
    function: Callable[[Tensor], Tensor], image: Tensor, tiling: Tiling, progress: Progress
) -> Tensor:
    """Blend `function`, which maps (n, inputs, *window) to (n, outputs, *window), over an image.

    `image` is (inputs, rows, cols). Each window counts less towards its edges, so there are no
    seams. An image smaller than the window is padded with zeros.
    """
    _, rows, cols = image.shape
    window_rows, window_cols = tiling.window
    image = _pad_to(image, window_rows, window_cols)
    if image.shape[1:] == tiling.window:
        progress(0)
        return function(image[None])[0, :, :rows, :cols]

    row_spans = _spans(image.shape[1], window_rows, tiling.stride[0])
    col_spans = _spans(image.shape[2], window_cols, tiling.stride[1])
    boxes = list(product(row_spans, col_spans))
    taper = torch.outer(_taper(window_rows), _taper(window_cols)).to(image.device)

    total = None
    weight = torch.zeros_like(image[0])
    for start in range(0, len(boxes), tiling.batch):
        progress(start / len(boxes))
        batch = boxes[start : start + tiling.batch]
        windows = torch.stack([image[:, down, across] for down, across in batch])
        results = function(windows) * taper
        if total is None:
            total = results.new_zeros(results.shape[1], *weight.shape)
        for (down, across), result in zip(batch, results, strict=True):
            total[:, down, across] += result
            weight[down, across] += taper
    assert total is not None
    return (total / weight)[:, :rows, :cols]


def _pad_to(image: Tensor, rows: int, cols: int) -> Tensor:
    """Add zeros below and to the right of (inputs, rows, cols), up to at least the given size."""
    missing_rows = max(0, rows - image.shape[1])
    missing_cols = max(0, cols - image.shape[2])
    # Padding with the channels last keeps the memory layout that the networks run fastest on.
    padded = F.pad(image.permute(1, 2, 0), (0, 0, 0, missing_cols, 0, missing_rows))
    return padded.permute(2, 0, 1)


def _spans(length: int, window: int, stride: int) -> list[slice]:
    """Space windows evenly from end to end, at most `stride` apart."""
    gaps = math.ceil((length - window) / stride)
    starts = [round(index * (length - window) / max(gaps, 1)) for index in range(gaps + 1)]
    return [slice(start, start + window) for start in starts]


def _taper(length: int) -> Tensor:
    """Make a Hann window that stays above zero, so that the image's own edges have a weight."""
    return torch.sin(math.pi * (torch.arange(length) + 0.5) / length) ** 2 + 1e-4
