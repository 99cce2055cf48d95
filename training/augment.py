"""Random crops of the examples, warped and degraded."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from napari_retina.jobs.recipe import Augmentation, Recipe, Stage

from .data import Example, TrainingData

ELASTIC_SPACING = 48  # pixels between independent displacements


class Batch(NamedTuple):
    """Each is (crops, channels, rows, cols)."""

    inputs: Tensor
    targets: Tensor  # a channel for each class
    typed: Tensor  # one channel: 1 where the artery and vein targets can be trusted
    costs: Tensor  # a centreline cost map for each class, or no channels


def draw_batch(data: TrainingData, recipe: Recipe, stage: Stage, step: int) -> Batch:
    """The batch of a step depends on the seed and the step alone, so a resumed run repeats it."""
    rng = np.random.default_rng([recipe.seed, step])
    chosen = [data.examples[i] for i in rng.choice(len(data.examples), stage.batch, p=data.chances)]
    crops = [_crop(example, stage.crop, recipe.augmentation, rng) for example in chosen]
    inputs = torch.cat([_degrade(inputs, recipe.augmentation, rng) for inputs, _ in crops])
    planes = torch.cat([planes for _, planes in crops])
    classes = len(recipe.design.classes)
    typed = 1 - planes[:, classes : classes + 1]
    typed[[example.untyped for example in chosen]] = 0
    return Batch(inputs, planes[:, :classes], typed, planes[:, classes + 1 :])


def _crop(
    example: Example, size: int, settings: Augmentation, rng: np.random.Generator
) -> tuple[Tensor, Tensor]:
    device = example.inputs.device
    zoom = math.exp(rng.uniform(*np.log(settings.zoom)))
    angle = rng.uniform(0, 2 * math.pi)
    mirror = rng.choice([-1, 1])
    cos, sin = math.cos(angle) / zoom, math.sin(angle) / zoom
    steps = torch.arange(size, device=device) - (size - 1) / 2
    row, col = _centre(example.mask, size, rng)
    x = col + mirror * cos * steps[None, :] - sin * steps[:, None]
    y = row + mirror * sin * steps[None, :] + cos * steps[:, None]
    if settings.elastic:
        knots = size // ELASTIC_SPACING + 2
        coarse = _normal(rng, settings.elastic, (1, 2, knots, knots)).to(device)
        across, down = F.interpolate(coarse, (size, size), mode="bicubic", align_corners=True)[0]
        x, y = x + across, y + down

    # Only the part under the crop is converted to float32.
    top, left = max(0, int(y.min()) - 2), max(0, int(x.min()) - 2)
    part = (None, slice(None), slice(top, int(y.max()) + 3), slice(left, int(x.max()) + 3))
    inputs, targets = example.inputs[part].float(), example.targets[part].float()
    rows, cols = inputs.shape[2:]
    grid = torch.stack([(x - left + 0.5) * (2 / cols) - 1, (y - top + 0.5) * (2 / rows) - 1], -1)
    # Bilinear sampling would blur vessels that are a pixel wide, which only small frames have.
    mode = "bicubic" if max(example.mask.shape) < 800 else "bilinear"
    return (
        F.grid_sample(inputs, grid[None], mode, align_corners=False),
        F.grid_sample(targets, grid[None], align_corners=False) / 255,
    )


def _centre(mask: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """A point in the field of view, far enough in for most of the crop to show retina."""
    margin = np.minimum(size / 3, np.divide(mask.shape, 2))
    points = rng.uniform(margin, mask.shape - margin, (16, 2))
    return points[np.argmax(mask[tuple(points.astype(int).T)])]


def _degrade(inputs: Tensor, settings: Augmentation, rng: np.random.Generator) -> Tensor:
    device, channels = inputs.device, inputs.shape[1]
    inside = inputs[:, :1] != 0
    if settings.blur and rng.random() < 1 / 3:
        inputs = _blur(inputs, rng.uniform(0.5, max(0.5, settings.blur)))
    gain = (_normal(rng, settings.gain, (1,)) + _normal(rng, settings.gain, (channels, 1, 1))).exp()
    shift = _normal(rng, settings.shift, (channels, 1, 1))
    inputs = inputs * gain.to(device) + shift.to(device)
    if settings.noise and rng.random() < 1 / 2:
        generator = torch.Generator(device).manual_seed(int(rng.integers(2**31)))
        noise = torch.randn(inputs.shape, generator=generator, device=device)
        inputs.add_(noise, alpha=rng.uniform(0, settings.noise))
    return inputs.mul_(inside)


def _blur(images: Tensor, sigma: float) -> Tensor:
    reach, channels = math.ceil(2.5 * sigma), images.shape[1]
    offsets = torch.arange(-reach, reach + 1, device=images.device)
    kernel = (-(offsets**2) / (2 * sigma**2)).softmax(0).repeat(channels, 1, 1, 1)
    images = F.conv2d(images, kernel, padding=(0, reach), groups=channels)
    return F.conv2d(images, kernel.transpose(2, 3), padding=(reach, 0), groups=channels)


def _normal(rng: np.random.Generator, deviation: float, shape: tuple[int, ...]) -> Tensor:
    return torch.from_numpy(rng.standard_normal(shape, np.float32) * np.float32(deviation))
