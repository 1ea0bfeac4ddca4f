"""From a click to a voxel inside the lumen, and the lumen's brightness there."""

import itertools
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from neuroct.aneurysm.contrast import Background, Contrast, background_of
from neuroct.aneurysm.lattice import Lattice
from neuroct.grids import grow
from neuroct.separable import blur
from neuroct.volume import Volume

SNAP_MM = 2.6  # 2 mm from the true wall, which blur draws inward, along a ray that may be oblique
SEARCH_MM = 4.5
BACKGROUND_MM = 30.0
SMOOTHING_MM = 0.55
CORE_SLOPE_PER_MM = 0.2
MOST_STARTS = 3
CLIMB_MM = 1.2
WELL_INSIDE = 0.7
RAY_MM = np.arange(0.25, 40, 0.25)
_HALF = np.array([ray for ray in itertools.product((-1, 0, 1), repeat=3) if ray > (0, 0, 0)])
RAYS = np.stack([_HALF, -_HALF]) / np.linalg.norm(_HALF, axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Start:
    """The core of something bright. The classifier has yet to say whether it is a vessel.

    `entry_lps` is the nearest point to the click that is well inside it.
    `walled_share` is the share of directions in which something denser comes first, as cortex does around marrow.
    """

    point_lps: np.ndarray
    entry_lps: np.ndarray
    contrast: Contrast
    background: Background
    radius_mm: float
    walled_share: float


def starts_near(lattice: Lattice, click_lps: np.ndarray) -> list[Start]:
    """The bright structures that reach to within 2 mm of the click, nearest first; only the one clicked, if any."""
    background = background_of(lattice.scan.crop(lattice.scan.box_around(click_lps, BACKGROUND_MM)))
    patch = lattice.region(lattice.box_around(click_lps, SEARCH_MM + 2))
    above = patch.with_voxels(blur(patch.voxels, patch.spacing_mm, SMOOTHING_MM) - background.level)
    unsmoothed = above.with_voxels(2 * above.voxels - blur(above.voxels, patch.spacing_mm, SMOOTHING_MM))
    within_reach = above.sample(click_lps + RAYS[:, :, None] * np.linspace(0, SNAP_MM, 6)[:, None]).max()
    starts = []
    for peak_lps in _peaks(above, click_lps, background.dimmest_lumen - background.level):
        height = float(above.sample(peak_lps))
        if within_reach < height / 2:
            continue
        contrast = Contrast(background.level, background.level + max(height, float(unsmoothed.sample(peak_lps))))
        line_lps = np.linspace(click_lps, peak_lps, 20)
        inside = above.sample(line_lps) > WELL_INSIDE * height
        radius_mm, walled_share = _probed(lattice.scan, peak_lps, contrast)
        starts.append(Start(peak_lps, line_lps[inside.argmax()], contrast, background, radius_mm, walled_share))
        if inside[0] or len(starts) == MOST_STARTS:
            break
    return starts


def _peaks(above: Volume, click_lps: np.ndarray, least: float) -> list[np.ndarray]:
    """A point in each core, where the brightness is level, on the side of the click. The nearest comes first."""
    heights = above.voxels
    slope = np.sqrt(sum(part**2 for part in np.gradient(heights, *above.spacing_mm)))
    # A voxel's width off a thin vessel's axis, the slope is already steep; its top is a core all the same.
    is_core = (heights > least) & ((slope < CORE_SLOPE_PER_MM * heights) | (heights >= grow(heights, 2)))
    points_lps = above.index_to_lps(np.argwhere(is_core))
    distances_mm = np.linalg.norm(points_lps - click_lps, axis=1)
    cores, heights = ndimage.label(is_core, np.ones((3, 3, 3)))[0][is_core], heights[is_core]
    order = np.argsort(distances_mm, kind="stable")[: np.count_nonzero(distances_mm < SEARCH_MM)]
    peaks = []
    for nearest in order[np.sort(np.unique(cores[order], return_index=True)[1])]:
        around = (cores == cores[nearest]) & (np.linalg.norm(points_lps - points_lps[nearest], axis=1) < CLIMB_MM)
        peaks.append(points_lps[around][heights[around].argmax()])
    return peaks


def _probed(scan: Volume, point_lps: np.ndarray, contrast: Contrast) -> tuple[float, float]:
    """Rays travel from the point until the brightness changes: the radius that they find, and the walled share."""
    values = (scan.sample(point_lps + RAYS[:, :, None] * RAY_MM[:, None]) - contrast.background) / contrast.span
    left = np.abs(values - 1) > 0.5
    left[..., -1] = True
    exits = left.argmax(axis=-1)
    walled_share = np.mean(np.take_along_axis(values, exits[..., None], -1) > 1.5)
    return float(np.median(RAY_MM[exits].sum(axis=0)) / 2), float(walled_share)
