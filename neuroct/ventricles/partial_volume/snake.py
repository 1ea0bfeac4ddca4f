"""A greedy snake (Williams and Shah 1992) that smooths the outlines of all slices at once.

It has a point on each edge between a pixel of the mask and one outside it. A point slides on the line through those two
pixels, so the outline moves only within the layers on which the paper defines the image force.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from neuroct.ventricles.parameters import VentricleParameters

OFFSETS = np.linspace(-1.2, 1.2, 7, dtype=np.float32)  # outwards, in pixels; their centres are at 0.5
ITERATIONS = 4
SPECK_MM = 6.5  # a loop this short is noise, and closes up
NEIGHBOUR_MM = 1.9  # along the outline, between the points that a point is kept in line with
RELAXATION = 0.7  # all points move at once, and would overshoot
KEPT_CONVEX = 0.4  # of the inward pull that three points share, which would shorten a horn and smooths no ripple
STIFFNESS = 0.5  # puts the internal energies, in squared pixels, on the scale of the image force

Force = Callable[[np.ndarray], np.ndarray]
"""From the four pixels across each edge, inside first, to the image force at each of `OFFSETS`."""


@dataclass(frozen=True, eq=False)
class Outline:
    """Closed chains of pixel edges. Edge n lies between flat indices `inner[n]` and `outer[n]`."""

    inner: np.ndarray
    outer: np.ndarray
    normals: np.ndarray  # as complex numbers, column + i row
    following: np.ndarray


def trace_outline(mask: np.ndarray) -> Outline:
    """The mask must be clear at the edges of its slices."""
    width, inside = mask.shape[2], mask.ravel()
    steps = np.array([1, width, -1, -width])  # each a quarter turn from the last
    across, down = np.flatnonzero(inside[:-1] != inside[1:]), np.flatnonzero(inside[:-width] != inside[width:])
    sides = [across[inside[across]], down[inside[down]], across[~inside[across]] + 1, down[~inside[down]] + width]
    inner, side = np.concatenate(sides), np.repeat(np.arange(4), [len(pixels) for pixels in sides])
    # Each chain keeps the mask on one hand: it turns in, goes straight on, or turns out.
    ahead = inner + steps[(side + 1) % 4]
    goes_on = inside[ahead]
    turns_out = goes_on & inside[ahead + steps[side]]
    next_inner = np.where(goes_on, ahead + turns_out * steps[side], inner)
    next_side = (side + np.where(goes_on, 0, 1) - turns_out) % 4
    following = np.searchsorted(side * inside.size + inner, next_side * inside.size + next_inner)
    return Outline(inner, inner + steps[side], np.array([1, 1j, -1, -1j], np.complex64)[side], following)


def across_edges(values: np.ndarray) -> np.ndarray:
    """From values at the four pixels across each edge to values at `OFFSETS`."""
    return np.maximum(1 - np.abs(OFFSETS[:, None] - np.array([-1.5, -0.5, 0.5, 1.5], np.float32)), 0) @ values


def smooth_outline(mask: np.ndarray, pixel_mm: float, force: Force, parameters: VentricleParameters) -> np.ndarray:
    """A pixel changes sides when the points beside it have, on average, passed its centre."""
    outline = trace_outline(mask)
    offsets = _settled_offsets(outline, mask.shape, round(NEIGHBOUR_MM / pixel_mm), force, parameters)
    specks, inwards = _specks(outline, round(SPECK_MM / pixel_mm))
    offsets[specks] = inwards
    smoothed = mask.copy()
    smoothed.ravel()[_passed(outline.inner, -offsets)] = False
    smoothed.ravel()[_passed(outline.outer, offsets)] = True
    return smoothed


def _settled_offsets(
    outline: Outline, shape: tuple[int, ...], stride: int, force: Force, parameters: VentricleParameters
) -> np.ndarray:
    """Each point's offset of least energy. Its neighbours lie `stride` points before and after it."""
    inner, outer, after = outline.inner, outline.outer, outline.following
    for _ in range(stride - 1):
        after = outline.following[after]
    before = np.empty_like(after)
    before[after] = np.arange(len(after))
    rows, columns = np.divmod(inner % (shape[1] * shape[2]), shape[2])
    edges = (columns + 1j * rows).astype(np.complex64) + outline.normals / 2

    # Both internal energies are parabolas in a point's offset, and so is their sum.
    continuity, curvature = 2 * STIFFNESS * parameters.continuity, 6 * STIFFNESS * parameters.curvature
    pull = np.float32(parameters.image_force) * force(np.stack([2 * inner - outer, inner, outer, 2 * outer - inner]))
    fixed_energy = (continuity + curvature) * OFFSETS[:, None] ** 2 - pull
    offsets = np.zeros(len(inner), np.float32)
    for _ in range(ITERATIONS):
        points = edges + offsets * outline.normals
        near = points[before] + points[after]
        even, straight = near / 2, (4 * near - points[before[before]] - points[after[after]]) / 6
        lean = ((continuity * (even - edges) + curvature * (straight - edges)) * outline.normals.conj()).real
        lean -= KEPT_CONVEX * np.minimum(lean[before] + lean + lean[after], 0)
        best = OFFSETS[(fixed_energy - 2 * OFFSETS[:, None] * lean).argmin(axis=0)]
        offsets += RELAXATION * (best - offsets)
    return offsets


def _passed(pixels: np.ndarray, towards: np.ndarray) -> np.ndarray:
    """Those of the points' pixels whose centre they have, on average, moved past."""
    layer, member = np.unique(pixels, return_inverse=True)
    return layer[np.bincount(member, towards - 0.5) > 0]


def _specks(outline: Outline, most_edges: int) -> tuple[np.ndarray, np.ndarray]:
    """The points on short loops, and the offset that takes each a pixel towards its loop's middle."""
    points = np.arange(len(outline.inner))
    reached, short = points, np.zeros(len(outline.inner), bool)
    for _ in range(most_edges):
        reached = outline.following[reached]
        short |= reached == points
    specks = reached = points[short]
    turning = np.zeros(len(specks))  # islands turn one way and holes the other
    for _ in range(most_edges):
        turning += (outline.normals[outline.following[reached]] * outline.normals[reached].conj()).imag
        reached = outline.following[reached]
    return specks, -np.sign(turning)
