"""Perona-Malik diffusion of the posteriors, among the candidate voxels alone."""

import numpy as np
from scipy import sparse

from neuroct.volume import Volume

TIME_STEP = 1 / 6.5  # stable with six neighbours
BRIGHTNESS_EDGE = 0.3


def diffuse(posteriors: np.ndarray, brightness: Volume, candidates: np.ndarray, steps: int) -> np.ndarray:
    """The posteriors after diffusion: a row per tissue, and a column for each flat index in `candidates`.

    All tissues share one conductance, so they still sum to 1. It falls at a step in the posteriors, as in the
    paper, and also at a step in the image, so that a vessel does not mix with the bone it lies on.
    """
    difference = _differences(brightness.shape, candidates)
    image_step = difference @ brightness.voxels.ravel()[candidates]
    openness = TIME_STEP / (1 + (image_step / BRIGHTNESS_EDGE) ** 2)
    gather = difference.T
    maps = np.array(posteriors[:2], order="C")  # the third is what they leave
    for _ in range(steps):
        fluxes = [difference @ values for values in maps]
        conductance = openness / (1 + fluxes[0] ** 2 + fluxes[1] ** 2 + (fluxes[0] + fluxes[1]) ** 2)
        for values, flux in zip(maps, fluxes, strict=True):
            values -= gather @ (conductance * flux)
    return np.vstack([maps, np.maximum(1 - maps.sum(axis=0), 0)])


def _differences(shape: tuple[int, ...], candidates: np.ndarray) -> sparse.csr_array:
    """One row per pair of adjacent candidates: the second's value less the first's."""
    numbers = np.full(shape, -1, np.int32)
    numbers.ravel()[candidates] = np.arange(len(candidates))
    pairs = []
    for axis in range(3):
        along = np.moveaxis(numbers, axis, 0)
        both = (along[:-1] >= 0) & (along[1:] >= 0)
        pairs.append(np.stack([along[:-1][both], along[1:][both]], axis=1))
    ends = np.concatenate(pairs)
    signs = np.tile(np.array([-1, 1], np.float32), len(ends))
    return sparse.csr_array((signs, ends.ravel(), np.arange(0, ends.size + 1, 2)), shape=(len(ends), len(candidates)))
