"""Our own network: a residual U-Net small enough for a laptop."""

from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional as F

WIDTHS = (16, 32, 64, 96, 128)


def _conv(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding=(size - 1) // 2, bias=False),
        nn.BatchNorm2d(outputs),
    )


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(_conv(width, width), nn.ReLU(inplace=True), _conv(width, width))

    def forward(self, features: Tensor) -> Tensor:
        return (features + self.branch(features)).relu_()


class Compact(nn.Module):
    """Six log-ratio channels in; logits of artery, vein and vessel out.

    Nothing runs at full size: the stem halves it and a pixel shuffle restores it.
    """

    def __init__(self) -> None:
        super().__init__()
        halvings = [_conv(6, WIDTHS[0], 4, 2), *(_conv(a, b, 3, 2) for a, b in pairwise(WIDTHS))]
        self.encoders = nn.ModuleList(
            nn.Sequential(halve, nn.ReLU(inplace=True), Residual(width))
            for halve, width in zip(halvings, WIDTHS, strict=True)
        )
        self.narrowers = nn.ModuleList(_conv(a, b, 1) for a, b in pairwise(WIDTHS[::-1]))
        self.decoders = nn.ModuleList(Residual(width) for width in WIDTHS[-2::-1])
        self.head = nn.Conv2d(WIDTHS[0], 4 * 3, 3, padding=1)
        assert self.head.bias is not None
        nn.init.constant_(self.head.bias, -2.5)  # most pixels are background

    def forward(self, features: Tensor) -> Tensor:
        skips = []
        for encode in self.encoders:
            features = encode(features)
            skips.append(features)
        for narrow, decode, skip in zip(self.narrowers, self.decoders, skips[-2::-1], strict=True):
            features = decode(skip + F.interpolate(narrow(features), scale_factor=2))
        return F.pixel_shuffle(self.head(features), 2)
