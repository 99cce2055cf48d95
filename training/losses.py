"""The loss of every model: a weighted sum of terms, averaged over the classes."""

from torch import Tensor
from torch.nn import functional as F

from napari_retina.jobs.recipe import Loss
from napari_retina.models.soft_skeleton import soft_skeleton
from napari_retina.vessels.classes import STRUCTURES

from .augment import Batch

OVER_PIXELS = (0, 2, 3)  # Summing over these axes leaves one number for each class.


def total_loss(logits: Tensor, batch: Batch, terms: Loss, use_costs: bool) -> Tensor:
    """Add up the terms that have a weight. With `use_costs`, centrelines count for more."""
    logits = logits.contiguous()
    probability = logits.sigmoid()
    targets = batch.targets
    known = batch.known
    weight = known * batch.emphasis
    if use_costs:
        weight = weight * (1 + terms.centreline_gain * batch.costs)

    loss = logits.new_zeros(())
    if terms.bce:
        loss = loss + terms.bce * F.binary_cross_entropy_with_logits(logits, targets, weight)
    if terms.mse:
        loss = loss + terms.mse * (weight * (probability - targets) ** 2).mean()
    if terms.dice:
        loss = loss + terms.dice * dice_loss(probability * known, targets * known)
    if terms.squared_dice:
        loss = loss + terms.squared_dice * squared_dice_loss(probability * known, targets * known)
    if terms.cldice:
        cldice = cldice_loss(probability * known, targets * known, terms.skeleton_iterations)
        loss = loss + terms.cldice * cldice
    if terms.type and logits.shape[1] == len(STRUCTURES):
        loss = loss + terms.type * _type_loss(logits, batch)
    return loss


def dice_loss(probability: Tensor, targets: Tensor) -> Tensor:
    """Compute one less the soft Dice score."""
    overlap = (probability * targets).sum(OVER_PIXELS)
    total = (probability + targets).sum(OVER_PIXELS)
    return 1 - ((2 * overlap + 1) / (total + 1)).mean()


def squared_dice_loss(probability: Tensor, targets: Tensor) -> Tensor:
    """Compute the Dice loss with squares in its denominator.

    It is least where probability and target are equal, whereas plain Dice drives soft edges and
    doubtful pixels to 0 or 1.
    """
    squares = (probability.square() + targets.square()).sum(OVER_PIXELS)
    overlap = (probability * targets).sum(OVER_PIXELS)
    return 1 - ((2 * overlap + 1) / (squares + 1)).mean()


def cldice_loss(probability: Tensor, targets: Tensor, iterations: int) -> Tensor:
    """Compute one less clDice (Shit et al. 2021), which rewards unbroken centrelines."""

    def skeleton_share_inside(shape: Tensor, other: Tensor) -> Tensor:
        skeleton = soft_skeleton(shape, iterations)
        return ((skeleton * other).sum(OVER_PIXELS) + 1) / (skeleton.sum(OVER_PIXELS) + 1)

    precision = skeleton_share_inside(probability, targets)
    sensitivity = skeleton_share_inside(targets, probability)
    return 1 - (2 * precision * sensitivity / (precision + sensitivity)).mean()


def _type_loss(logits: Tensor, batch: Batch) -> Tensor:
    """Compute the cross-entropy of artery against vein, the choice that prediction makes."""
    artery = STRUCTURES.index("artery")
    vein = STRUCTURES.index("vein")
    # This is 1 on arteries, -1 on veins, and 0 on crossings and background.
    lead = batch.targets[:, artery] - batch.targets[:, vein]
    weight = lead.abs() * (batch.known * batch.emphasis)[:, artery]
    log_odds = logits[:, artery] - logits[:, vein]
    is_artery = (lead > 0).float()
    total = F.binary_cross_entropy_with_logits(log_odds, is_artery, weight, reduction="sum")
    return total / (weight.sum() + 1)
