"""MSRCR straight from its equations with scikit-image: the yardstick for our fast version."""

import sys
import time

import numpy as np
from skimage.filters import gaussian

import napari_retina as retina
from benchmarks.timing import median_seconds, show
from napari_retina.imaging.field import find_field_of_view
from napari_retina.imaging.frame import RIM_WIDTH
from napari_retina.imaging.retinex import COLOUR_GAIN, SCALES


def direct_msrcr(photograph):
    field = find_field_of_view(photograph)
    mask = field.mask(RIM_WIDTH)[..., None]
    image = photograph.astype(np.float32) + 1

    def surround(sigma):
        both = np.dstack([image * mask, mask])
        blurred = gaussian(both, sigma, mode="constant", channel_axis=-1, preserve_range=True)
        return np.maximum(blurred[..., :3] / np.maximum(blurred[..., 3:], 1e-6), 1)

    single_scales = [np.log(image / surround(share * field.diameter)) for share in SCALES]
    retinex = np.mean(single_scales, axis=0)
    restored = retinex * np.log(COLOUR_GAIN * image / image.sum(axis=2, keepdims=True))
    black, white = np.percentile(restored[mask[..., 0]], [0.5, 99.5], axis=0)
    stretched = np.clip((restored - black) / (white - black), 0, 1)
    return np.rint(255 * stretched * mask).astype(np.uint8)


def main(path):
    photograph = retina.load_photograph(path)
    start = time.perf_counter()
    direct = direct_msrcr(photograph)
    show("direct", time.perf_counter() - start, "s")
    show("ours", median_seconds(retina.msrcr, [photograph] * 3), "s")
    difference = np.abs(direct.astype(int) - retina.msrcr(photograph))
    show("mean difference", difference.mean(), "of 255")
    show("largest difference", difference.max(), "of 255")


if __name__ == "__main__":
    main(sys.argv[1])
