"""Geodesic active regions (Paragios 2000) in a narrow band, with the upwind scheme of Osher and Sethian 1988:

phi_t + zeta (k_out - k_in) |grad phi| - eta (g kappa |grad phi| + grad g . grad phi) = 0, with phi negative inside.
"""

import numpy as np
from scipy import ndimage

from neuroct.aneurysm.lumen.features import FINE_SIGMA_MM
from neuroct.aneurysm.parameters import AneurysmParameters, Contour
from neuroct.numerics.differences import AXIS_PAIRS, flat_steps, mixed_difference
from neuroct.numerics.filters import blur
from neuroct.numerics.morphology import dilate
from neuroct.volume import Volume

STEPS_PER_BAND, WIDEST_BAND = 4, 6
LEAST_PROBABILITY = 0.05
COURANT = 0.45


def evolve_level_set(image: Volume, inside: np.ndarray, parameters: AneurysmParameters) -> Volume:
    """From the MAP vessels to the level set's rest. Phi starts at -1 inside and 1 outside."""
    step_mm = float(image.spacing_mm[0])
    phi = image.with_voxels(1 - 2 * inside)
    zeta = parameters.region_weight if parameters.contour == Contour.REGIONS else 0.0
    slopes = np.gradient(blur(image.voxels, image.spacing_mm, FINE_SIGMA_MM), step_mm)
    g = np.exp(-np.minimum(parameters.edge_sharpness * np.sqrt(sum(slope**2 for slope in slopes)), 20))
    return evolve(phi, inside, zeta, parameters.boundary_weight * g, parameters.level_set_steps)[0]


def evolve(phi: Volume, inside: np.ndarray, zeta: float, edge_weight: np.ndarray, steps: int) -> tuple[Volume, float]:
    """Phi after `steps` steps, and the time that has passed. The voxels must be cubic.

    `inside` is P_in and `edge_weight` is eta g. P_in is read at the nearest point of the
    front and not at the voxel, so the front comes to rest between voxels instead of turning into a staircase.
    """
    step_mm, elapsed = float(phi.spacing_mm[0]), 0.0
    values, probability, weight = (np.pad(part, 1, mode="edge") for part in (phi.voxels, inside, edge_weight))
    for done in range(0, steps, STEPS_PER_BAND):
        band = _Band(_near_front(values, min(max(2, steps // 2), WIDEST_BAND)), weight, step_mm)
        if not len(band.voxels):
            break
        time_step = band.stable_time_step(zeta)
        for _ in range(min(STEPS_PER_BAND, steps - done)):
            values.ravel()[band.voxels] += time_step * band.rate_of(values, probability, zeta)
            _copy_to_border(values)
            elapsed += time_step
    return phi.with_voxels(values[1:-1, 1:-1, 1:-1].copy()), elapsed


class _Band:
    """The voxels that may change, as flat indices into the padded grid, and all about them that stays the same."""

    def __init__(self, voxels: np.ndarray, edge_weight: np.ndarray, step_mm: float) -> None:
        strides = flat_steps(edge_weight)[:, None]
        self.voxels, self.step_mm = voxels, step_mm
        self.indices = np.array(np.unravel_index(voxels, edge_weight.shape), np.float32)
        self.ahead, self.behind = voxels + strides, voxels - strides
        self.g = edge_weight.take(voxels)
        self.g_slope = (edge_weight.take(self.ahead) - edge_weight.take(self.behind)) / (2 * step_mm)

    def stable_time_step(self, zeta: float) -> float:
        """The CFL condition for the moving terms and the curvature together."""
        speed = zeta * _log_odds(np.ones_like(self.g)) + np.abs(self.g_slope).sum(axis=0)
        rate = speed / (COURANT * self.step_mm) + 4 * self.g / self.step_mm**2
        return 1 / max(float(rate.max()), 1e-6)

    def rate_of(self, phi: np.ndarray, inside: np.ndarray, zeta: float) -> np.ndarray:
        """phi_t, one line for each term of the equation."""
        here = phi.take(self.voxels)
        forward, backward = (phi.take(self.ahead) - here) / self.step_mm, (here - phi.take(self.behind)) / self.step_mm
        slope = (forward + backward) / 2
        squared_slope = (slope**2).sum(axis=0) + 1e-6
        push = zeta * _log_odds(self._at_front(inside, here, slope, squared_slope))

        region = push * _upwind_norm(forward, backward, push)
        curvature = self.g * self._curvature_flow(phi, slope, (forward - backward) / self.step_mm) / squared_slope
        advection = (np.maximum(self.g_slope, 0) * forward + np.minimum(self.g_slope, 0) * backward).sum(axis=0)
        return curvature + advection - region

    def _at_front(
        self, values: np.ndarray, phi: np.ndarray, slope: np.ndarray, squared_slope: np.ndarray
    ) -> np.ndarray:
        """The values one Newton step towards phi = 0, and at most a voxel away."""
        one_voxel = squared_slope**-0.5
        to_front = -slope * np.clip(phi / squared_slope / self.step_mm, -one_voxel, one_voxel)
        return ndimage.map_coordinates(values, self.indices + to_front, order=1, mode="nearest")

    def _curvature_flow(self, phi: np.ndarray, slope: np.ndarray, second: np.ndarray) -> np.ndarray:
        """kappa |grad phi|^3, with kappa the sum of the principal curvatures."""
        total = np.zeros(len(self.voxels), np.float32)
        for one, other in AXIS_PAIRS:
            mixed = mixed_difference(phi, self.voxels, one, other) / self.step_mm**2
            total += second[one] * slope[other] ** 2 + second[other] * slope[one] ** 2
            total -= 2 * mixed * slope[one] * slope[other]
        return total


def _log_odds(inside: np.ndarray) -> np.ndarray:
    """k_out - k_in, with k = -log P."""
    clamped = np.clip(inside, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
    return np.log(clamped / (1 - clamped))


def _near_front(padded: np.ndarray, half_width: int) -> np.ndarray:
    """Values beyond the band go stale and slowly taint those within, so a longer run needs a wider one."""
    inside = padded[1:-1, 1:-1, 1:-1] < 0
    return np.flatnonzero(np.pad(dilate(inside, half_width) & dilate(~inside, half_width), 1))


def _upwind_norm(forward: np.ndarray, backward: np.ndarray, speed: np.ndarray) -> np.ndarray:
    """|grad phi| from the side that the front comes from (Godunov)."""
    sign = np.sign(speed)
    return np.sqrt((np.maximum(np.maximum(sign * backward, -sign * forward), 0) ** 2).sum(axis=0))


def _copy_to_border(padded: np.ndarray) -> None:
    for axis in range(3):
        along = np.moveaxis(padded, axis, 0)
        along[0], along[-1] = along[1], along[-2]
