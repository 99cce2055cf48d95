"""Our own network: a residual U-Net small enough for a laptop."""

from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional as F

INPUTS = 6  # The log-ratio preprocessing gives this many channels.
WIDTHS = (16, 32, 64, 96, 128)
SECOND_LOOK_LEVEL = 2
SECOND_LOOK_WIDTH = 96


def build(outputs: int, second_look: bool = False) -> nn.Module:
    """Build the network with one output for each class."""
    return Compact(outputs, second_look)


def _conv(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding=(size - 1) // 2, bias=False),
        nn.BatchNorm2d(outputs),
    )


class Residual(nn.Module):
    """Two convolutions whose result is added to their input."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(_conv(width, width), nn.ReLU(inplace=True), _conv(width, width))

    def forward(self, features: Tensor) -> Tensor:
        return (features + self.branch(features)).relu_()


def _downsampling_block(inputs: int, outputs: int, size: int = 3) -> nn.Sequential:
    return nn.Sequential(
        _conv(inputs, outputs, size, stride=2), nn.ReLU(inplace=True), Residual(outputs)
    )


def _encode(encoders: nn.ModuleList, features: Tensor) -> list[Tensor]:
    """Run the encoders in turn, and return the features after each."""
    levels = []
    for encoder in encoders:
        features = encoder(features)
        levels.append(features)
    return levels


def _upsample(features: Tensor) -> Tensor:
    return F.interpolate(features, scale_factor=2)


class SecondLook(nn.Module):
    """A further U-Net over coarse features, which carries a vessel's type far along it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        wide = SECOND_LOOK_WIDTH
        fine = Residual(width)
        middle = _downsampling_block(width, wide)
        coarse = _downsampling_block(wide, wide)
        coarse.append(Residual(wide))
        self.encoders = nn.ModuleList([fine, middle, coarse])
        self.middle = nn.Sequential(Residual(wide), _conv(wide, width, 1))
        self.last = nn.Sequential(Residual(width), _conv(width, width, 1))
        # With a scale of zero in its last batch norm, the block starts by changing nothing,
        # so it can be added to a network that is already trained.
        nn.init.zeros_(self.last.get_parameter("1.1.weight"))

    def forward(self, features: Tensor) -> Tensor:
        fine, middle, coarse = _encode(self.encoders, features)
        middle = self.middle(middle + _upsample(coarse))
        return features + self.last(fine + _upsample(middle))


class Compact(nn.Module):
    """Maps six log-ratio channels to logits, by default those of artery, vein and vessel.

    Nothing runs at full size: the stem halves the image and a pixel shuffle restores it.
    """

    def __init__(self, outputs: int = 3, second_look: bool = False) -> None:
        super().__init__()
        self.encoders = nn.ModuleList([_downsampling_block(INPUTS, WIDTHS[0], size=4)])
        for narrow, wide in pairwise(WIDTHS):
            self.encoders.append(_downsampling_block(narrow, wide))
        upwards = list(pairwise(reversed(WIDTHS)))
        self.narrowers = nn.ModuleList(_conv(wide, narrow, 1) for wide, narrow in upwards)
        self.decoders = nn.ModuleList(Residual(narrow) for _, narrow in upwards)
        self.second_look = SecondLook(WIDTHS[SECOND_LOOK_LEVEL]) if second_look else nn.Identity()
        self.head = nn.Conv2d(WIDTHS[0], 4 * outputs, 3, padding=1)
        assert self.head.bias is not None
        nn.init.constant_(self.head.bias, -2.5)  # Most pixels are background.

    def forward(self, features: Tensor) -> Tensor:
        skips = _encode(self.encoders, features)
        features = skips.pop()
        levels = reversed(range(len(skips)))
        for level, narrower, decoder in zip(levels, self.narrowers, self.decoders, strict=True):
            features = decoder(skips[level] + _upsample(narrower(features)))
            if level == SECOND_LOOK_LEVEL:
                features = self.second_look(features)
        return F.pixel_shuffle(self.head(features), 2)
