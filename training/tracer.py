"""Training the tracer: `python -m napari_retina.training.tracer DATA tracer.safetensors`.

It starts from the weights of `compact`, and learns most from the vessels that `compact` misses.
"""

import datetime
import logging
from pathlib import Path

import cv2
import numpy as np
import torch
import typer
from torch.nn import functional as F

from napari_retina.io.images import load_photograph
from napari_retina.io.labels import read_labels
from napari_retina.io.pairing import pair_folders
from napari_retina.jobs.recipe import Schedule
from napari_retina.models.card import DataCredit, Design, ModelCard
from napari_retina.models.model import Model, build_network, load_model, save_model
from napari_retina.models.tracer import DIAMETER, strip_shape

from .camera import degrade
from .optimiser import Optimiser
from .tracer_examples import TracerView, draw_example, make_view

DESIGN = Design(
    architecture="compact", preprocessing="log_ratio", diameter=DIAMETER, classes=("centreline",)
)
STEPS = 3500
SCHEDULE = Schedule(
    steps=STEPS, learning_rate=2e-3, fine_tuning_rate=2e-3, weight_decay=0.05, muon=True, tracked=()
)

# Each set has its folder of labels, and the number of its last images that are set aside.
SETS = {
    "DRIVE": ("av", 4),
    "HRF": ("av", 4),
    "ORVS": ("vessels", 8),
    "CHASE_DB1": ("vessels", 2),
    "STARE": ("vessels", 0),
}
ORVS = DataCredit(
    name="ORVS", images=32, credit="Sarhan et al. 2021", terms="citation asked; no licence given"
)

LENGTHS = (24, 34, 48, 56, 64, 64, 96, 96, 120, 190)  # A batch's vessels have one of these.
PIXELS_IN_BATCH = 140_000
GREY_SHARE = 0.15
TARGET_GAIN = 20  # Few pixels are on the centreline, so the mean loss would be very small.

log = logging.getLogger(__name__)


def load_views(data: Path, parent: Model, rng: np.random.Generator) -> list[TracerView]:
    """Prepare each training photograph as it is, and once more degraded."""
    views = []
    for name, (labels, set_aside) in SETS.items():
        folder = data / name / "train"
        pairs = pair_folders(folder / "images", folder / labels).pairs
        for image, reference in pairs[: len(pairs) - set_aside]:
            photograph = load_photograph(image)
            truth = read_labels(reference)
            degraded = degrade(photograph, 0.4, rng)
            if rng.random() < GREY_SHARE:
                degraded = cv2.cvtColor(degraded[..., 1], cv2.COLOR_GRAY2RGB)
            views.append(make_view(photograph, photograph, truth, parent))
            views.append(make_view(photograph, degraded, truth, parent))
    return views


def starting_model(parent: Model) -> Model:
    """Build the tracer with all of the parent's weights that fit it."""
    network = build_network(DESIGN, parent.device)
    inherited = parent.network.state_dict()
    weights = {name: inherited[name].clone() for name in network.state_dict()}
    # The last three inputs have another meaning here, and the last output is the vessels'.
    weights["encoders.0.0.0.weight"][:, 3:] = 0
    for name in ("head.weight", "head.bias"):
        weights[name] = weights[name][-4:]
    network.load_state_dict(weights)
    card = ModelCard(
        name="tracer",
        design=DESIGN,
        training_data=(*parent.card.training_data, ORVS),
        parent=parent.id,
        date=datetime.date.today().isoformat(),
        steps=STEPS,
    )
    return Model(card, network)


def draw_batch(views: list[TracerView], rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Draw inputs and targets for vessels of about one length, so that they share a shape."""
    length = rng.choice(LENGTHS)
    shape = strip_shape(length)
    count = PIXELS_IN_BATCH // (shape[0] * shape[1])
    examples = [
        draw_example(views[index], length, shape, rng)
        for index in rng.integers(len(views), size=count)
    ]
    inputs, targets = zip(*examples, strict=True)
    return np.stack(inputs), np.stack(targets)


def train(model: Model, views: list[TracerView], out: Path, rng: np.random.Generator) -> None:
    """Train with a rate that warms up and then falls linearly, and save now and then."""
    optimiser = Optimiser(model.network, SCHEDULE)
    steps = model.card.steps
    losses = []
    for step in range(1, steps + 1):
        inputs, targets = (
            torch.from_numpy(part).to(model.device) for part in draw_batch(views, rng)
        )
        logits = model.logits(inputs.permute(0, 3, 1, 2))[:, 0]
        loss = TARGET_GAIN * F.binary_cross_entropy_with_logits(logits, targets)
        rate = min(1, step / 50, 1.3 * (1 - step / steps))
        optimiser.step(loss, SCHEDULE.learning_rate * rate)
        losses.append(loss.item())
        if step % 250 == 0:
            log.info("step %d: loss %.4f", step, np.mean(losses[-250:]))
            save_model(model, out)


def main(data: Path, out: Path) -> None:
    """Train on the public sets in the folder `data`, and write the model file `out`."""
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    rng = np.random.default_rng(0)
    parent = load_model("compact")
    train(starting_model(parent), load_views(data, parent, rng), out, rng)


if __name__ == "__main__":
    typer.run(main)
