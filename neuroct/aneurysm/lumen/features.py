"""Differential features of a region whose contrast is normalised.

The paper takes five at one scale. Here they are also taken at a finer scale, and joined by what surrounds the voxel,
because cancellous bone looks like lumen from close by and differs in its neighbourhood.
"""

from collections.abc import Iterator

import numpy as np

from neuroct.numerics.differences import symmetric_eigenvalues
from neuroct.numerics.filters import apply_along, blur, gaussian_matrix
from neuroct.volume import Volume

SIGMA_MM, FINE_SIGMA_MM = 0.8, 0.45
SURROUNDINGS_MM = (1.0, 2.5)
BRIGHTNESS_RANGE = (-0.5, 2.0)  # air and dense bone would swamp the derivatives of a vessel beside them
CANDIDATE_RANGE = (0.25, 1.6)  # darker is background beyond doubt, and brighter is bone or metal
FLAT_PER_MM = 0.15

_DIFFERENTIAL = ("intensity", "gradient", "lambda1", "lambda2", "lambda3")
_SURROUNDINGS = ("dense", "air", "even_lumen", "even_dim")
FEATURE_NAMES = (
    *_DIFFERENTIAL,
    *(f"fine_{name}" for name in _DIFFERENTIAL),
    *(f"{name}_{reach}" for name in _SURROUNDINGS for reach in ("near", "far")),
)
PAPER_FEATURE_COUNT = len(_DIFFERENTIAL)

Orders = tuple[int, ...]
"""How often a derivative is taken along each axis."""


def features_at(brightness: Volume, voxels: np.ndarray) -> np.ndarray:
    """One row of `FEATURE_NAMES` for each flat index in `voxels`."""
    clipped = brightness.with_voxels(np.clip(brightness.voxels, *BRIGHTNESS_RANGE))
    coarse, fine = (differential_features(clipped, sigma_mm, voxels) for sigma_mm in (SIGMA_MM, FINE_SIGMA_MM))
    return np.stack([*coarse, *fine, *_surroundings(clipped, voxels)]).T


def differential_features(image: Volume, sigma_mm: float, voxels: np.ndarray) -> list[np.ndarray]:
    """Intensity, gradient magnitude, and the Hessian's eigenvalues by increasing magnitude."""
    derivatives = {orders: values.take(voxels) for orders, values in _gaussian_derivatives(image, sigma_mm, 2)}

    def rows(*orders: Orders) -> np.ndarray:
        return np.stack([derivatives[order] for order in orders])

    gradient = np.linalg.norm(rows((1, 0, 0), (0, 1, 0), (0, 0, 1)), axis=0)
    hessian = rows((2, 0, 0), (0, 2, 0), (0, 0, 2)), rows((1, 1, 0), (1, 0, 1), (0, 1, 1))
    return [derivatives[0, 0, 0], gradient, *symmetric_eigenvalues(*hessian)]


def _gaussian_derivatives(image: Volume, sigma_mm: float, highest: int) -> Iterator[tuple[Orders, np.ndarray]]:
    """The smoothed image, then each derivative per millimetre. They come one at a time, as fresh memory is slow."""

    def along(axis: int, values: np.ndarray, order: int) -> np.ndarray:
        return apply_along(gaussian_matrix(image.shape[axis], image.spacing_mm[axis], sigma_mm, order), values, axis)

    for in_row in range(highest + 1):
        rows = along(2, image.voxels, in_row)
        for in_column in range(highest + 1 - in_row):
            slices = along(1, rows, in_column)
            for across_slices in range(highest + 1 - in_row - in_column):
                yield (across_slices, in_column, in_row), along(0, slices, across_slices)


def _surroundings(image: Volume, voxels: np.ndarray) -> list[np.ndarray]:
    """How much of each of four tell-tale kinds of voxel lies near and farther off."""
    return [
        np.sqrt((blur(kind, image.spacing_mm, reach_mm) if kind.any() else kind).take(voxels))
        for kind in _telling_kinds(image)
        for reach_mm in SURROUNDINGS_MM
    ]


def _telling_kinds(image: Volume) -> Iterator[np.ndarray]:
    """How much each voxel is of each kind in `_SURROUNDINGS`, from 0 to 1."""
    derivatives = (values for _, values in _gaussian_derivatives(image, FINE_SIGMA_MM, 1))
    smooth = next(derivatives)
    unevenness = sum(slope**2 for slope in derivatives) / FLAT_PER_MM**2

    def even_at(level: float, tolerance: float) -> np.ndarray:
        return np.exp(-np.minimum(unevenness + ((smooth - level) / tolerance) ** 2, 20))

    yield np.clip((smooth - 1.1) / 0.4, 0, 1)
    yield np.clip(-2 * smooth - 0.1, 0, 1)
    yield even_at(1, 0.12)
    yield even_at(0.55, 0.25)
