"""Diffusion of the posteriors (Perona and Malik 1990; Teo, Sapiro and Wandell 1998), among the candidates alone."""

import numpy as np
from scipy import sparse

from neuroct.volume import Volume

TIME_STEP = 1 / 6.5  # stable with six neighbours
BRIGHTNESS_EDGE = 0.3
SURENESS_POWER, BRIGHTNESS_POWER = 3, 2


def diffuse(posteriors: np.ndarray, brightness: Volume, candidates: np.ndarray, steps: int) -> np.ndarray:
    """The posteriors after diffusion: a row per tissue, and a column for each flat index in `candidates`.

    All tissues share one conductance. It falls at a step in the posteriors, as in the paper, and also at a step in
    the image, so that a vessel does not mix with the bone it lies on. Unlike in the paper, sure and bright voxels
    count for more: a sac's core then settles its doubtful side, which the dim gap to the bone beside it cannot.
    """
    if not (steps and len(candidates)):
        return posteriors
    values = brightness.voxels.ravel()[candidates]
    difference = _differences(brightness.shape, candidates)
    gather = difference.T
    openness = TIME_STEP / (1 + (difference @ values / BRIGHTNESS_EDGE) ** 2)
    evidence = np.ascontiguousarray(posteriors**SURENESS_POWER * np.minimum(values, 1) ** BRIGHTNESS_POWER)
    for _ in range(steps):
        fluxes = [difference @ of_tissue for of_tissue in evidence]
        conductance = openness / (1 + sum(flux**2 for flux in fluxes))
        for of_tissue, flux in zip(evidence, fluxes, strict=True):
            of_tissue -= gather @ (conductance * flux)
    return evidence / evidence.sum(axis=0)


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
