"""Geodesic active regions in a narrow band:

phi_t + zeta (k_out - k_in) |grad phi| - eta (g kappa |grad phi| + grad g . grad phi) = 0, with phi negative inside.
"""

import numpy as np
from scipy import ndimage

from neuroct.grids import flat_steps, grow
from neuroct.volume import Volume

STEPS_PER_BAND, WIDEST_BAND = 4, 6
LEAST_PROBABILITY = 0.05
COURANT = 0.45
PAIRS = ((0, 1), (0, 2), (1, 2))


def evolve(phi: Volume, inside: np.ndarray, zeta: float, edge_weight: np.ndarray, steps: int) -> tuple[Volume, float]:
    """Phi after `steps` steps, and the time that has passed. The voxels must be cubic.

    `inside` is P_in and `edge_weight` is eta g. P_in is read at the nearest point of the
    front and not at the voxel, so the front comes to rest between voxels instead of turning into a staircase.
    """
    step_mm = float(phi.spacing_mm[0])
    values, probability, weight = (np.pad(part, 1, mode="edge") for part in (phi.voxels, inside, edge_weight))
    strides = flat_steps(values)
    flat, elapsed = values.ravel(), 0.0
    for step in range(steps):
        if step % STEPS_PER_BAND == 0:
            band = _band(values, min(max(2, steps // 2), WIDEST_BAND))
            if not len(band):
                break
            indices, g = np.array(np.unravel_index(band, values.shape), np.float32), weight.ravel()[band]
            ahead, behind = band + strides[:, None], band - strides[:, None]
            g_slope = (weight.ravel()[ahead] - weight.ravel()[behind]) / (2 * step_mm)
            time_step = _stable_time_step(zeta * _log_odds(np.ones_like(g)), g, g_slope, step_mm)
        here = flat[band]
        forward, backward = (flat[ahead] - here) / step_mm, (here - flat[behind]) / step_mm
        slope = (forward + backward) / 2
        steepness = (slope**2).sum(axis=0) + 1e-6
        to_front = -slope * np.clip(here / steepness / step_mm, -(reach := steepness**-0.5), reach)
        push = zeta * _log_odds(ndimage.map_coordinates(probability, indices + to_front, order=1, mode="nearest"))
        bending = _curvature_flow(flat, band, strides, slope, (forward - backward) / step_mm, step_mm) / steepness
        advection = (np.maximum(g_slope, 0) * forward + np.minimum(g_slope, 0) * backward).sum(axis=0)
        flat[band] = here + time_step * (g * bending + advection - push * _upwind_norm(forward, backward, push))
        elapsed += time_step
        _copy_to_border(values)
    return phi.with_voxels(values[1:-1, 1:-1, 1:-1].copy()), elapsed


def _log_odds(inside: np.ndarray) -> np.ndarray:
    """k_out - k_in, with k = -log P."""
    clamped = np.clip(inside, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
    return np.log(clamped / (1 - clamped))


def _band(padded: np.ndarray, half_width: int) -> np.ndarray:
    """Values beyond the band go stale and slowly taint those within, so a longer run needs a wider one."""
    inside = padded[1:-1, 1:-1, 1:-1] < 0
    return np.flatnonzero(np.pad(grow(inside, half_width) & grow(~inside, half_width), 1))


def _stable_time_step(speed: np.ndarray, g: np.ndarray, g_slope: np.ndarray, step_mm: float) -> float:
    """The CFL condition for the moving terms and the curvature together."""
    rate = (speed + np.abs(g_slope).sum(axis=0)) / (COURANT * step_mm) + 4 * g / step_mm**2
    return 1 / max(float(rate.max()), 1e-6)


def _curvature_flow(
    flat: np.ndarray, band: np.ndarray, strides: np.ndarray, slope: np.ndarray, second: np.ndarray, step_mm: float
) -> np.ndarray:
    """kappa |grad phi|^3, with kappa the sum of the principal curvatures."""
    total = np.zeros(len(band), np.float32)
    for one, other in PAIRS:
        along, across = strides[one] + strides[other], strides[one] - strides[other]
        mixed = (flat[band + along] + flat[band - along] - flat[band + across] - flat[band - across]) / (4 * step_mm**2)
        total += second[one] * slope[other] ** 2 + second[other] * slope[one] ** 2
        total -= 2 * mixed * slope[one] * slope[other]
    return total


def _upwind_norm(forward: np.ndarray, backward: np.ndarray, speed: np.ndarray) -> np.ndarray:
    """|grad phi| from the side that the front comes from (Godunov)."""
    sign = np.sign(speed)
    return np.sqrt((np.maximum(np.maximum(sign * backward, -sign * forward), 0) ** 2).sum(axis=0))


def _copy_to_border(padded: np.ndarray) -> None:
    for axis in range(3):
        along = np.moveaxis(padded, axis, 0)
        along[0], along[-1] = along[1], along[-2]
