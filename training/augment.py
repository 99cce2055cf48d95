"""Batches of random crops, cut from a slowly changing pool of views."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from napari_retina.jobs.recipe import Augmentation, Recipe, Stage

from .data import MOST_EMPHASIS, TrainingData
from .views import View, make_view

POOL = 32  # Crops are drawn from this many views at a time.
REUSE = 2.5  # A view costs far more than a crop, so crops cover it about this many times.
VIEWS_AHEAD = 4  # While a GPU learns, so many threads make the next views.
ELASTIC_SPACING = 48  # Displacements are independent when they are this many pixels apart.
CENTRE_TRIES = 16  # So many random points are tried for one that lies in the field of view.


class Batch(NamedTuple):
    """The crops of one step, each tensor of shape (crops, channels, rows, cols).

    `targets` has a channel for each class, and `known` is 1 where that target can be trusted.
    `costs` has a centreline cost map for each class, or no channels if the loss uses none.
    `emphasis` is how much each pixel counts.
    """

    inputs: Tensor
    targets: Tensor
    known: Tensor
    costs: Tensor
    emphasis: Tensor | float = 1


class Batches:
    """Draws the batches of a run.

    The batch of a step depends on the seed and the step alone, so a resumed run repeats it.
    """

    def __init__(self, data: TrainingData, recipe: Recipe, device: torch.device) -> None:
        self.data = data
        self.recipe = recipe
        self.device = device
        # On the CPU, the network needs every core itself.
        self.ahead = 0 if device.type == "cpu" else VIEWS_AHEAD
        self._views: dict[int, View] = {}
        self._coming: dict[int, Future[View]] = {}
        self._makers = ThreadPoolExecutor(VIEWS_AHEAD)

    def draw(self, stage: Stage, step: int) -> Batch:
        """Make the batch of a step."""
        rng = np.random.default_rng([self.recipe.seed, step])
        settings = self.recipe.augmentation
        views = self._choose_views(stage, step, rng)
        crops = [_crop(view, stage.crop, settings, rng) for view in views]
        inputs = torch.cat([_jitter(inputs, settings, rng) for inputs, _ in crops])
        planes = torch.cat([planes for _, planes in crops]).contiguous() / 255

        classes = len(self.recipe.design.classes)
        emphases = 1 if self.recipe.tuning else 0
        cost_maps = planes.shape[1] - classes - 1 - emphases
        targets, unsure, extra, costs = planes.split([classes, 1, emphases, cost_maps], dim=1)
        is_labelled = torch.tensor([view.is_labelled for view in views], device=self.device)
        known = is_labelled[..., None, None] * torch.ones_like(targets)
        # The last class stays known, as a vessel of unsure type is still a vessel.
        known[:, :-1] *= 1 - unsure
        return Batch(inputs, targets, known, costs, 1 + MOST_EMPHASIS * extra if emphases else 1)

    def _choose_views(self, stage: Stage, step: int, rng: np.random.Generator) -> list[View]:
        """Move the pool on to where it stands at this step, and draw a view for each crop."""
        crop_share = (stage.crop / self.recipe.design.diameter) ** 2
        oldest = int(step * stage.batch * crop_share / REUSE)
        pool = range(oldest, oldest + POOL)
        self._views = {number: view for number, view in self._views.items() if number in pool}
        self._coming = {number: view for number, view in self._coming.items() if number >= oldest}
        for number in range(pool.stop, pool.stop + self.ahead):
            if number not in self._coming:
                self._coming[number] = self._makers.submit(self._make_view, number)
        return [self._view(pool[index]) for index in rng.integers(POOL, size=stage.batch)]

    def _view(self, number: int) -> View:
        """Get the run's view of that number, which is made when it is first needed."""
        if number not in self._views:
            coming = self._coming.pop(number, None)
            view = coming.result() if coming else self._make_view(number)
            # Only this thread touches the device, as MPS is not thread-safe.
            self._views[number] = view._replace(
                inputs=view.inputs.to(self.device), planes=view.planes.to(self.device)
            )
        return self._views[number]

    def _make_view(self, number: int) -> View:
        # The 1 keeps these random numbers apart from those of the step with the same number.
        rng = np.random.default_rng([self.recipe.seed, number, 1])
        index = rng.choice(len(self.data.examples), p=self.data.probabilities)
        return make_view(self.data.examples[index], self.recipe, rng)


def _crop(
    view: View, size: int, settings: Augmentation, rng: np.random.Generator
) -> tuple[Tensor, Tensor]:
    """Cut inputs and planes, each (1, channels, size, size), in one of eight orientations."""
    top, left = (_random_centre(view.mask, size, rng) - size // 2).tolist()
    rows, cols = view.mask.shape
    # Negative padding cuts, so this both crops the view and fills in what lies beyond it.
    padding = (0, 0, -left, left + size - cols, -top, top + size - rows)
    flipped_axes = [axis for axis in (0, 1) if rng.random() < 1 / 2]
    first_axis, second_axis = rng.permutation(2).tolist()

    def cut(image: Tensor) -> Tensor:
        crop = F.pad(image, padding).flip(flipped_axes)
        return crop.permute(2, first_axis, second_axis).unsqueeze(0).float()

    inputs = cut(view.inputs)
    planes = cut(view.planes)
    if settings.elastic:
        grid = _elastic_grid(size, settings.elastic, rng).to(inputs.device)
        inputs = F.grid_sample(inputs, grid, "bicubic", align_corners=False)
        planes = F.grid_sample(planes, grid, "bilinear", align_corners=False)
    return inputs, planes


def _elastic_grid(size: int, deviation: float, rng: np.random.Generator) -> Tensor:
    """Make a sampling grid that is smoothly displaced, by about `deviation` pixels."""
    knots = size // ELASTIC_SPACING + 2
    # A grid's coordinates run from -1 to 1, so a pixel is 2 / size.
    coarse = _normal(rng, deviation * 2 / size, (1, 2, knots, knots))
    displacements = F.interpolate(coarse, (size, size), mode="bicubic", align_corners=True)
    identity = F.affine_grid(torch.eye(2, 3)[None], [1, 1, size, size], align_corners=False)
    return identity + displacements.permute(0, 2, 3, 1)


def _random_centre(mask: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Pick a point in the field of view, far enough in for most of the crop to show retina."""
    margin = np.minimum(size / 3, np.divide(mask.shape, 2))
    points = rng.uniform(margin, mask.shape - margin, (CENTRE_TRIES, 2)).astype(int)
    is_inside = mask[points[:, 0], points[:, 1]]
    return points[np.argmax(is_inside)]


def _jitter(inputs: Tensor, settings: Augmentation, rng: np.random.Generator) -> Tensor:
    """Give a crop a random gain, offset and noise. Outside the field of view it stays zero."""
    device = inputs.device
    per_channel = (inputs.shape[1], 1, 1)
    inputs = inputs.contiguous(memory_format=torch.channels_last)
    is_inside = inputs[:, :1] != 0
    shared_log_gain = _normal(rng, settings.gain, (1,))
    channel_log_gain = _normal(rng, settings.gain, per_channel)
    gain = (shared_log_gain + channel_log_gain).exp()
    shift = _normal(rng, settings.shift, per_channel)
    inputs = torch.addcmul(shift.to(device), inputs, gain.to(device))
    if settings.noise and rng.random() < 1 / 2:
        generator = torch.Generator(device).manual_seed(int(rng.integers(2**31)))
        noise = torch.randn(inputs.shape, generator=generator, device=device)
        inputs.add_(noise, alpha=rng.uniform(0, settings.noise))
    return inputs.mul_(is_inside)


def _normal(rng: np.random.Generator, deviation: float, shape: tuple[int, ...]) -> Tensor:
    return torch.from_numpy(rng.standard_normal(shape, np.float32) * np.float32(deviation))
