"""The paper's local rule and image force, for the pixels along the outline.

Both work on CSF fractions, which are HU rescaled: the threshold T becomes alpha, and darker becomes greater. Pixels are
flat indices into masks that are clear within three pixels of their slices' edges.
"""

import numpy as np

from neuroct.numerics.morphology import dilate
from neuroct.ventricles.partial_volume.mixture import gaussian

BEYOND_BLUR_MM = 1.4  # of an edge in the denoised scan
BRIGHTEST_FRACTION = -0.3  # a calcification or bone beyond the pixel counts as no more than grey matter


def local_rule(fraction: np.ndarray, csf: np.ndarray, alpha: float, pixel_mm: float) -> np.ndarray:
    """b for the pixels that join `csf`, since it reaches alpha there, and 0 for all others."""
    pixels, b = local_fractions(fraction, csf, alpha, max(round(BEYOND_BLUR_MM / pixel_mm), 1))
    joining = np.zeros(fraction.shape, np.float16)
    joining.ravel()[pixels] = b * (b >= alpha)
    return joining


def local_fractions(fraction: np.ndarray, csf: np.ndarray, alpha: float, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """The pixels beside `csf`, and the greatest b that any of the eight directions gives each.

    On three pixels in a row, b = (I3 - I2) / (I3 - I1) is the fraction of the first in the second. The paper takes the
    first as pure CSF and the third as pure brain. On a blurred edge they are not, so b is multiplied by the fraction of
    the first, and the third lies `reach` pixels beyond the second.
    """
    width, values, inside = fraction.shape[2], fraction.ravel(), csf.ravel()
    pixels = np.flatnonzero(dilate(dilate(csf, (0, 1, 0)), (0, 0, 1)) & ~csf)
    second, best = values[pixels], np.zeros(len(pixels), np.float32)
    for step in (1, width - 1, width, width + 1, -1, 1 - width, -width, -1 - width):
        at = np.flatnonzero(inside[pixels - step])
        first = values[pixels[at] - step]
        third = np.maximum(values.take(pixels[at] + reach * step, mode="clip"), BRIGHTEST_FRACTION)
        b = (second[at] - third) / np.maximum(first - third, 1e-3) * np.minimum(first, 1)
        best[at] = np.maximum(best[at], np.where((second[at] < alpha) & (third < alpha), b, 0))
    return pixels, np.minimum(best, 1)


def image_force(fraction: np.ndarray, local_fraction: np.ndarray, alpha: float, fraction_sd: np.ndarray) -> np.ndarray:
    """The partial-volume density, scaled so that its peak is 1, plus b."""
    return (
        gaussian(fraction, alpha, fraction_sd) * (fraction_sd * np.sqrt(2 * np.pi).astype(np.float32)) + local_fraction
    )
