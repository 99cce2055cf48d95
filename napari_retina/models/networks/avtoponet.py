"""AVTopoNet (Juanco-Müller et al., The Topology-Overlap Trade-Off in Retinal Arteriole-Venule
Segmentation).

docs/avtoponet.md lists our reading of what the paper leaves open.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from napari_retina.imaging.cake import cake_filters

WIDTHS = (16, 32, 64)
ORIENTATIONS = 24


def build(outputs: int, cake_wavelets: bool = True) -> nn.Module:
    """Build the network. Its outputs are always artery, vein and vessel."""
    return AVTopoNet(cake_wavelets)


class MultiDilation(nn.Module):
    """Three convolutions of different reach, mixed and normalised."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.branches = nn.ModuleList(
            nn.Conv2d(inputs, width, 5, padding=2 * dilation, dilation=dilation, bias=False)
            for dilation in (1, 2, 3)
        )
        self.mix = nn.Conv2d(3 * width, width, 1, bias=False)
        self.norm = nn.BatchNorm2d(width, track_running_stats=False)

    def forward(self, features: Tensor) -> Tensor:
        mixed = self.mix(torch.cat([branch(features) for branch in self.branches], 1))
        # Batches of one make this instance normalisation, at a fraction of InstanceNorm2d's cost.
        return torch.cat([self.norm(instance) for instance in mixed.split(1)])


class ResidualMultiDilation(nn.Module):
    """Three multi-dilation blocks, with a shortcut around the last."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.first = MultiDilation(inputs, width)
        self.second = MultiDilation(width, width)
        self.third = MultiDilation(width, width)

    def forward(self, features: Tensor) -> Tensor:
        features = self.first(features).relu()
        features = self.second(features).relu()
        return (features + self.third(features)).relu()


class FeaturePyramid(nn.Module):
    """Computes the features of three levels, each at the input's size."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.levels = nn.ModuleList(
            ResidualMultiDilation(narrow, wide) for narrow, wide in pairwise((inputs, *WIDTHS))
        )

    def forward(self, features: Tensor) -> list[Tensor]:
        full_size = features.shape[2:]
        features = self.levels[0](features)
        pyramid = [features]
        for level in self.levels[1:]:
            features = level(F.max_pool2d(features, 2))
            pyramid.append(F.interpolate(features, full_size, mode="bilinear"))
        return pyramid


class CakeWavelets(nn.Module):
    """Computes orientation scores, with filters that start as cake wavelets and are learnt."""

    def __init__(self) -> None:
        super().__init__()
        self.grey = nn.Parameter(torch.tensor([0.299, 0.587, 0.114]).view(1, 3, 1, 1))
        self.filters = nn.Parameter(torch.from_numpy(cake_filters(7, ORIENTATIONS))[:, None])

    def forward(self, image: Tensor) -> Tensor:
        grey = F.conv2d(image, self.grey)
        return F.conv2d(grey, self.filters, padding=3)


def _fusing_block(inputs: int, outputs: int) -> nn.Sequential:
    last = nn.Conv2d(16, outputs, 1)
    assert last.bias is not None
    nn.init.constant_(last.bias, -2.0)  # Most pixels are background.
    return nn.Sequential(
        nn.Conv2d(inputs, 64, 1),
        nn.ReLU(inplace=True),
        nn.Conv2d(64, 16, 1),
        nn.ReLU(inplace=True),
        last,
    )


class AVTopoNet(nn.Module):
    """One pyramid finds the vessels; a second, which sees that result, types them."""

    def __init__(self, cake_wavelets: bool = True) -> None:
        super().__init__()
        fused = sum(WIDTHS)
        if cake_wavelets:
            fused += ORIENTATIONS
        self.cake = CakeWavelets() if cake_wavelets else None
        self.vessel_pyramid = FeaturePyramid(3)
        self.vessel_fusion = _fusing_block(fused, 1)
        self.type_pyramid = FeaturePyramid(4)
        self.type_fusion = _fusing_block(fused, 2)

    def forward(self, image: Tensor) -> Tensor:
        scores = []
        if self.cake is not None:
            scores.append(self.cake(image).contiguous(memory_format=torch.channels_last))
        vessel = self.vessel_fusion(torch.cat(self.vessel_pyramid(image) + scores, 1))
        conditioned = torch.cat([image, vessel.sigmoid()], 1)
        conditioned = conditioned.contiguous(memory_format=torch.channels_last)
        types = self.type_fusion(torch.cat(self.type_pyramid(conditioned) + scores, 1))
        return torch.cat([types, vessel], 1)
