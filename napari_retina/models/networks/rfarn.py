"""RFARN, the reverse fusion attention residual network (Liu et al. 2021, PLOS ONE 16(12)).

docs/rfarn.md lists our reading of what the paper leaves open.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

WIDTHS = (32, 64, 128, 256)


def build(outputs: int, rcam: bool = True, rsam: bool = True) -> nn.Module:
    """Build the network. Its one output is always the vessel."""
    return RFARN(rcam, rsam)


def _conv(inputs: int, outputs: int, dilation: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, padding=dilation, dilation=dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class ResidualEncoder(nn.Module):
    """A plain and a dilated convolution, with a shortcut around both."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(_conv(inputs, width), _conv(width, width, dilation=2))
        self.shortcut = nn.Conv2d(inputs, width, 1)

    def forward(self, features: Tensor) -> Tensor:
        return self.shortcut(features) + self.branch(features)


class ReverseChannelAttention(nn.Module):
    """RCAM, Eqs 7 to 10: stress what the deeper level has not yet found."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.found = nn.Sequential(nn.Conv2d(2 * width, 1, 1), nn.ConvTranspose2d(1, 1, 2, 2))
        self.correlate = nn.Linear(width, width)
        self.weigh = nn.Linear(width, width)
        self.refine = _conv(width, width)

    def forward(self, encoded: Tensor, deeper: Tensor) -> Tensor:
        edges = encoded * (1 - self.found(deeper).sigmoid())
        average = edges.mean((2, 3))
        peak = F.adaptive_max_pool2d(edges, 1).flatten(1)
        similarity = (peak[:, :, None] * average[:, None, :]).softmax(dim=2)
        mixed = (similarity @ average[:, :, None]).squeeze(2)
        channels = self.correlate(mixed)
        attention = self.weigh(channels.sigmoid())
        return encoded + self.refine(edges * attention[:, :, None, None])


class ReverseSpatialAttention(nn.Module):
    """RSAM, Eq 11: the deeper encoder's features say where the decoder should look."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.residual = nn.Sequential(
            nn.Conv2d(2 * width, width, 1), nn.ConvTranspose2d(width, width, 2, 2)
        )
        self.query = nn.Conv2d(width, width, 1)
        self.mask = nn.Conv2d(width, width, 1)
        self.value = nn.Conv2d(width, width, 1)
        self.gain = nn.Parameter(torch.zeros(width, 1, 1))

    def forward(self, decoded: Tensor, deeper: Tensor) -> Tensor:
        mask = self.mask(self.residual(deeper) + self.query(decoded)).sigmoid()
        scores = mask * self.value(decoded)
        # This is a softmax over positions, scaled to a mean of one so that it counts at any size.
        weights = (scores - F.adaptive_max_pool2d(scores.detach(), 1)).exp()
        scale = self.gain / weights.mean((2, 3), keepdim=True)
        return decoded + weights * scale.to(weights.dtype)


class Decoder(nn.Module):
    """One level of the way up, with either attention module or both."""

    def __init__(self, width: int, rcam: bool, rsam: bool) -> None:
        super().__init__()
        self.rcam = ReverseChannelAttention(width) if rcam else None
        self.enlarge = nn.ConvTranspose2d(2 * width, width, 2, 2)
        self.convs = nn.Sequential(_conv(2 * width, width), _conv(width, width))
        self.rsam = ReverseSpatialAttention(width) if rsam else None

    def forward(self, features: Tensor, encoded: Tensor, deeper: Tensor) -> Tensor:
        skip = encoded if self.rcam is None else self.rcam(encoded, deeper)
        decoded = self.convs(torch.cat([self.enlarge(features), skip], 1))
        return decoded if self.rsam is None else self.rsam(decoded, deeper)


class RFARN(nn.Module):
    """Maps one grey channel to the vessel logit. Its attention pools over a 48-px patch."""

    def __init__(self, rcam: bool = True, rsam: bool = True) -> None:
        super().__init__()
        self.side_inputs = nn.ModuleList(_conv(1, width // 2) for width in WIDTHS)
        self.encoders = nn.ModuleList(ResidualEncoder(width // 2, width) for width in WIDTHS)
        self.bottom = ResidualEncoder(WIDTHS[-1], 2 * WIDTHS[-1])
        self.decoders = nn.ModuleList(Decoder(width, rcam, rsam) for width in WIDTHS)
        self.head = nn.Conv2d(WIDTHS[0], 1, 1)

    def forward(self, image: Tensor) -> Tensor:
        encoded: list[Tensor] = []
        for level, encode in enumerate(self.encoders):
            side = self.side_inputs[level](F.avg_pool2d(image, 2**level))
            side = side.contiguous(memory_format=torch.channels_last)
            if level > 0:
                side = side + F.max_pool2d(encoded[-1], 2)
            encoded.append(encode(side))
        features = self.bottom(F.max_pool2d(encoded[-1], 2))
        encoded.append(features)
        for level in reversed(range(len(WIDTHS))):
            features = self.decoders[level](features, encoded[level], encoded[level + 1])
        return self.head(features)
