"""Finding arteries with no click: round, bright spots in soft tissue, which the classifier then confirms."""

import itertools
from dataclasses import dataclass

import numpy as np

from neuroct.aneurysm.calibration import calibrated, piloted
from neuroct.aneurysm.contrast import Background, Contrast, background_of, brightest_lumen
from neuroct.aneurysm.eigenvalues import symmetric_eigenvalues
from neuroct.aneurysm.lattice import Lattice
from neuroct.aneurysm.posteriors import TissueModel
from neuroct.aneurysm.tissue import Tissue
from neuroct.errors import InputError
from neuroct.grids import block_means, block_sizes
from neuroct.progress import Progress
from neuroct.volume import Volume

COARSE_MM = 1.0
SHELLS_MM = (3.0, 5.0)
SOFT_SHARE = 0.65  # of a shell around an artery
LEAST_ROUNDNESS = 0.35  # the second curvature over the strongest: near 0 on a plate of bone
TRIALS, TRIAL_MM, TRIALS_APART_MM = 12, 8.0, 6.0
ENOUGH_TRIALS = 5
SURE_VESSELNESS = 0.85
SEED_BRIGHTNESS = (0.55, 1.3)
_OFFSETS = np.array([offset for offset in itertools.product((-1, 0, 1), repeat=3) if any(offset)])
DIRECTIONS = _OFFSETS / np.linalg.norm(_OFFSETS, axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Arteries:
    """`seeds_lps` are probably in arteries, thickest first."""

    seeds_lps: np.ndarray
    background: Background
    contrast: Contrast
    blur_mm: np.ndarray


def find_arteries(lattice: Lattice, model: TissueModel, progress: Progress) -> Arteries:
    progress("Looking for arteries", 0.0)
    background = background_of(lattice.scan)
    points_lps, heights = _round_spots(
        lattice.scan,
        background,
        1.3 * (model.parameters.lumen_hu or 0) or brightest_lumen(lattice.scan, background),
        progress,
    )
    marked_lps = model.guidance.points_lps(Tissue.VESSEL)
    trials_lps = np.vstack([marked_lps, points_lps])
    trial_heights = np.r_[lattice.scan.sample(marked_lps) - background.level, heights]
    confirmed, untried = [], trial_heights > background.dimmest_lumen - background.level
    for trial in range(TRIALS):
        if not untried.any() or len(confirmed) == ENOUGH_TRIALS:
            break
        progress("Measuring the contrast", 0.6 + 0.4 * trial / TRIALS)
        point_lps, height = trials_lps[untried.argmax()], float(trial_heights[untried.argmax()])
        untried &= np.linalg.norm(trials_lps - point_lps, axis=1) > TRIALS_APART_MM
        contrast = piloted(lattice, point_lps, Contrast(background.level, background.level + height), model)
        found = calibrated(lattice, lattice.box_around(point_lps, TRIAL_MM), point_lps, contrast, model)
        if found.vesselness > SURE_VESSELNESS:
            confirmed.append(found)
    if not confirmed:
        raise InputError(
            "No contrast-filled artery was found. The scan may lack contrast agent; if not, mark an artery with a vessel point."
        )
    contrast = Contrast(background.level, float(np.median([found.contrast.lumen for found in confirmed])))
    alike = (heights > SEED_BRIGHTNESS[0] * contrast.span) & (heights < SEED_BRIGHTNESS[1] * contrast.span)
    blur_mm = np.median([found.blur_mm for found in confirmed], axis=0)
    return Arteries(np.vstack([marked_lps, points_lps[alike]]), background, contrast, blur_mm)


def _round_spots(
    scan: Volume, background: Background, brightest: float, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Points on the axis of something tubular in soft tissue, thickest first, and their height above it."""
    coarse = block_means(scan, block_sizes(scan, COARSE_MM))
    progress("Looking for arteries", 0.3)
    above = coarse.voxels - np.float32(background.level)
    flat, strides = above.ravel(), np.array(above.strides) // above.itemsize
    voxels = np.flatnonzero(np.pad(above[1:-1, 1:-1, 1:-1] > background.dimmest_lumen - background.level, 1))
    voxels = voxels[flat[voxels] < brightest - background.level]
    peaks = sum(
        (flat[voxels] >= np.maximum(flat[voxels + step], flat[voxels - step])).view(np.uint8) for step in strides
    )
    voxels = voxels[peaks >= 2]
    progress("Looking for arteries", 0.45)
    indices, heights = np.transpose(np.unravel_index(voxels, above.shape)), flat[voxels]

    def shell(radius_mm: float) -> np.ndarray:
        around = indices[:, None] + np.rint(radius_mm * DIRECTIONS / coarse.spacing_mm).astype(int)
        return above[tuple(np.moveaxis(np.clip(around, 0, np.subtract(above.shape, 1)), -1, 0))] / heights[:, None]

    free = np.zeros(len(voxels), bool)
    for around in map(shell, SHELLS_MM):
        free |= (np.mean(np.abs(around) < 0.25, axis=1) > SOFT_SHARE) & (around.max(axis=1) < 1.4)
    thickness = np.clip(shell(1.5), 0, 1).mean(axis=1)
    chosen = np.flatnonzero(
        free & ((_roundness(flat, voxels, strides, coarse.spacing_mm) > LEAST_ROUNDNESS) | (thickness > 0.85))
    )
    chosen = chosen[np.argsort(-thickness[chosen] * np.sqrt(heights[chosen]), kind="stable")]
    return coarse.index_to_lps(indices[chosen]), heights[chosen]


def _roundness(flat: np.ndarray, voxels: np.ndarray, strides: np.ndarray, spacing_mm: np.ndarray) -> np.ndarray:
    def both_ways(step: int) -> np.ndarray:
        return flat[voxels + step] + flat[voxels - step]

    diagonal = [(both_ways(step) - 2 * flat[voxels]) / gap**2 for step, gap in zip(strides, spacing_mm, strict=True)]
    mixed = [
        (both_ways(strides[a] + strides[b]) - both_ways(strides[a] - strides[b])) / (4 * spacing_mm[a] * spacing_mm[b])
        for a, b in itertools.combinations(range(3), 2)
    ]
    _, second, strongest = symmetric_eigenvalues(np.stack(diagonal), np.stack(mixed))
    return second / np.minimum(strongest, -1e-6)
