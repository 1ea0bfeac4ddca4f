"""From a click to a voxel inside the lumen, and the lumen's brightness there."""

import itertools
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from neuroct.aneurysm.contrast import Background, Contrast, background_of
from neuroct.aneurysm.lattice import Lattice
from neuroct.separable import blur
from neuroct.volume import Volume

SNAP_MM = 2.3  # 2 mm from the true wall, which blur draws inward
SEARCH_MM = 4.5
BACKGROUND_MM = 30.0
SMOOTHING_MM = 0.55
CORE_SLOPE_PER_MM = 0.2
MOST_STARTS = 3
RESTORE = 1.0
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
    above = blur(patch.voxels, patch.spacing_mm, SMOOTHING_MM) - background.level
    restored = above + RESTORE * (
        above - blur(above, patch.spacing_mm, SMOOTHING_MM)
    )  # what blur took from a small sac
    slope = np.sqrt(sum(part**2 for part in np.gradient(above, lattice.step_mm)))
    points_lps = patch.index_to_lps(np.moveaxis(np.indices(patch.shape), 0, -1))
    distance_mm = np.linalg.norm(points_lps - click_lps, axis=-1)
    bright = above > background.dimmest_lumen - background.level
    # A voxel's width off a thin vessel's axis, the slope is already steep; its peak is a core all the same.
    level_ground = (slope < CORE_SLOPE_PER_MM * above) | (above >= ndimage.maximum_filter(above, 3))
    cores, count = ndimage.label(bright & level_ground & (distance_mm < SEARCH_MM), np.ones((3, 3, 3)))
    nearest = [np.where(cores == core, distance_mm, np.inf).argmin() for core in range(1, count + 1)]
    clicked, starts = above.flat[distance_mm.argmin()], []
    for voxel in sorted(nearest, key=lambda voxel: distance_mm.flat[voxel]):
        point_lps = points_lps.reshape(-1, 3)[voxel]
        around = (cores == cores.flat[voxel]) & (np.linalg.norm(points_lps - point_lps, axis=-1) < 1.2)
        peak = np.where(around, above, -np.inf).argmax()
        point_lps, height = points_lps.reshape(-1, 3)[peak], float(above.flat[peak])
        if above[distance_mm < SNAP_MM].max() > height / 2:
            contrast = Contrast(background.level, background.level + max(height, float(restored.flat[peak])))
            line_lps = np.linspace(click_lps, point_lps, 20)
            entry_lps = line_lps[np.argmax(patch.with_voxels(above).sample(line_lps) > 0.7 * height)]
            starts.append(
                Start(point_lps, entry_lps, contrast, background, *_probed(lattice.scan, point_lps, contrast))
            )
            if clicked > 0.75 * height:
                break
    return starts[:MOST_STARTS]


def _probed(scan: Volume, point_lps: np.ndarray, contrast: Contrast) -> tuple[float, float]:
    """Rays travel from the point until the brightness changes: the radius that they find, and the walled share."""
    values = (scan.sample(point_lps + RAYS[:, :, None] * RAY_MM[:, None]) - contrast.background) / contrast.span
    left = np.abs(values - 1) > 0.5
    left[..., -1] = True
    exits = left.argmax(axis=-1)
    walled_share = np.mean(np.take_along_axis(values, exits[..., None], -1) > 1.5)
    return float(np.median(RAY_MM[exits].sum(axis=0)) / 2), float(walled_share)
