"""Differential features of a region whose contrast is normalised.

The paper takes five at one scale. Here they are also taken at a finer scale, and joined by what surrounds the voxel,
because cancellous bone looks like lumen from close by and differs in its neighbourhood.
"""

import itertools

import numpy as np

from neuroct.aneurysm.eigenvalues import symmetric_eigenvalues
from neuroct.separable import apply_along, blur, gaussian_matrix
from neuroct.volume import Volume

SIGMA_MM, FINE_SIGMA_MM = 0.8, 0.45
SURROUNDINGS_MM = (1.0, 2.5)
BRIGHTNESS_RANGE = (-0.5, 2.0)  # air and dense bone would swamp the derivatives of a vessel beside them
FLAT_PER_MM = 0.15

_DIFFERENTIAL = ("intensity", "gradient", "lambda1", "lambda2", "lambda3")
_SURROUNDINGS = ("dense", "air", "even_lumen", "even_dim")
FEATURE_NAMES = (
    *_DIFFERENTIAL,
    *(f"fine_{name}" for name in _DIFFERENTIAL),
    *(f"{name}_{reach}" for name in _SURROUNDINGS for reach in ("near", "far")),
)
PAPER_FEATURE_COUNT = len(_DIFFERENTIAL)


def features_at(brightness: Volume, voxels: np.ndarray) -> np.ndarray:
    """One row of `FEATURE_NAMES` for each flat index in `voxels`."""
    clipped = brightness.with_voxels(np.clip(brightness.voxels, *BRIGHTNESS_RANGE))
    fine = gaussian_derivatives(clipped, FINE_SIGMA_MM)
    columns = [
        *differential_features(gaussian_derivatives(clipped, SIGMA_MM), voxels),
        *differential_features(fine, voxels),
        *_surroundings(fine, brightness.spacing_mm, voxels),
    ]
    return np.stack(columns).T


def gaussian_derivatives(image: Volume, sigma_mm: float) -> dict[tuple[int, ...], np.ndarray]:
    """Every derivative up to the second, per millimetre, keyed by its order along each axis."""
    derivatives: dict[tuple[int, ...], np.ndarray] = {(): image.voxels}
    for axis, (size, spacing_mm) in enumerate(zip(image.shape, image.spacing_mm, strict=True)):
        matrices = [gaussian_matrix(size, spacing_mm, sigma_mm, order) for order in range(3)]
        derivatives = {
            (*orders, order): apply_along(matrices[order], values, axis)
            for orders, values in derivatives.items()
            for order in range(3 - sum(orders))
        }
    return derivatives


def differential_features(derivatives: dict[tuple[int, ...], np.ndarray], voxels: np.ndarray) -> list[np.ndarray]:
    """Intensity, gradient magnitude, and the Hessian's eigenvalues by increasing magnitude."""

    def rows(*orders: tuple[int, int, int]) -> np.ndarray:
        return np.stack([derivatives[order].ravel()[voxels] for order in orders])

    gradient = np.linalg.norm(rows((1, 0, 0), (0, 1, 0), (0, 0, 1)), axis=0)
    hessian = rows((2, 0, 0), (0, 2, 0), (0, 0, 2)), rows((1, 1, 0), (1, 0, 1), (0, 1, 1))
    return [*rows((0, 0, 0)), gradient, *symmetric_eigenvalues(*hessian)]


def _surroundings(
    fine: dict[tuple[int, ...], np.ndarray], spacing_mm: np.ndarray, voxels: np.ndarray
) -> list[np.ndarray]:
    """How much of each of four tell-tale kinds of voxel lies near and farther off."""
    smooth = fine[0, 0, 0]
    unevenness = (fine[1, 0, 0] ** 2 + fine[0, 1, 0] ** 2 + fine[0, 0, 1] ** 2) / FLAT_PER_MM**2

    def even_at(level: float, tolerance: float) -> np.ndarray:
        return np.exp(-np.minimum(unevenness + ((smooth - level) / tolerance) ** 2, 20))

    kinds = (
        np.clip((smooth - 1.1) / 0.4, 0, 1),
        np.clip(-2 * smooth - 0.1, 0, 1),
        even_at(1, 0.12),
        even_at(0.55, 0.25),
    )
    return [
        np.sqrt(blur(kind, spacing_mm, reach_mm).ravel()[voxels])
        for kind, reach_mm in itertools.product(kinds, SURROUNDINGS_MM)
    ]
